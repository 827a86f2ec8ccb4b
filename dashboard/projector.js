// Redraws the page when another tab switches projector mode or erases a student.
// `data.privacy` is the state in which it was drawn.
// Clears the page when the server no longer knows this browser, as after signing out.
// A fragment on a timer would do too, but each of its runs sweeps away downloads that are on their way.
export default function ({ data, parentElement: watcher, setTriggerValue }) {
  let known = data.privacy;
  let asking = false;
  function leave() {
    watcher.stop();
    document.body.hidden = true;
    // The tab that signed out may still be on its way to the provider.
    setTimeout(() => location.reload(), 3000);
    return known;
  }
  async function check() {
    if (asking) return;
    asking = true;
    const now = await fetch("/projector", { cache: "no-store" })
      .then((reply) => (reply.status === 403 ? leave() : reply.json()))
      .catch(() => known);
    asking = false;
    if (String(now) !== String(known)) {
      known = now;
      setTriggerValue("switched", true);
    }
  }
  // Streamlit calls this again for each new `data`, and cleans up only after the last.
  watcher.stop?.();
  const timer = setInterval(check, 500);
  // Browsers slow down the timers of a hidden tab.
  document.addEventListener("visibilitychange", check);
  watcher.stop = () => {
    clearInterval(timer);
    document.removeEventListener("visibilitychange", check);
  };
  return watcher.stop;
}
