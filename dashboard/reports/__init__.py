"""What a teacher takes away: the plan, the slips and the mastery table. No Streamlit here."""
