"""A replay as a terminal shows it: a line for each event, indented under its round and its turn."""

from sim.result import Result


def as_lines(replay: Result) -> list[str]:
    if "events" not in replay:  # --table names another
        return []
    lines, current_round = list[str](), 0
    for row in replay.contents["events"].shown_rows:
        event, text = row["event"], row["text"]
        if row["time"] is None:  # in an adventure, outside its fights
            current_round = 0
            if event not in ("step", "end"):
                lines.append(f"  {text}")
            else:
                lines += ["", text] if lines else [text]
            continue
        if row["round"] != current_round:
            current_round = row["round"]
            lines += ["", f"Round {current_round}"]
        if event == "end":
            lines += ["", f"  {text}"]
        elif event in ("initiative", "turn") or current_round == 0:
            lines.append(f"  {text}")
        else:
            indent = "" if event in ("activate", "end_turn", "request") else "  "
            time = f"{row['time']:4.2f} s  " if replay.meta["has_seconds"] else ""
            lines.append(f"    {time}{indent}{text}")
    return lines
