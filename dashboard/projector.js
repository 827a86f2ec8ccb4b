// Redraws the page when projector mode is switched in another tab. `data.on` is how it was drawn.
// A fragment on a timer would do too, but each of its runs sweeps away downloads that are on their way.
export default function ({ data, parentElement: watcher, setTriggerValue }) {
  let known = data.on;
  let asking = false;
  async function check() {
    if (asking) return;
    asking = true;
    const on = await fetch("/projector", { cache: "no-store" })
      .then((reply) => reply.json())
      .catch(() => known);
    asking = false;
    if (on !== known) {
      known = on;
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
