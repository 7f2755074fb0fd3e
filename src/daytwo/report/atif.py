"""An episode as an ATIF trajectory, the interchange format that Harbor defines."""

import json
from datetime import UTC, datetime
from typing import Any

from daytwo.record.entries import Begin, Call, Entry, Exit, Usage
from daytwo.report.details import Details, Turn

SCHEMA_VERSION = "ATIF-v1.8"

Step = dict[str, Any]


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None and value != []}


def _step(time: float, source: str, message: str, **fields: Any) -> Step:
    moment = datetime.fromtimestamp(time, UTC).isoformat() if 0 <= time < 1e11 else None
    return _present(timestamp=moment, source=source, message=message, **fields)


def _call_step(entry: Entry, call: Call) -> Step:
    id = f"ledger-{entry.seq}"
    return _step(
        entry.time,
        "agent",
        "",
        tool_calls=[{"tool_call_id": id, "function_name": call.tool, "arguments": call.arguments}],
        observation={"results": [{"source_call_id": id, "content": call.reply}]},
        extra={"ledger_entries": [entry.seq], "tick": entry.tick, "status": call.status, "via": call.via},
    )


def _as_object(arguments: Any) -> dict[str, Any]:
    """ATIF wants an object; a model may have sent any text."""
    try:
        parsed = json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        parsed = arguments
    return parsed if isinstance(parsed, dict) else {} if parsed is None else {"input": parsed}


def _turn_step(turn: Turn) -> Step:
    calls = [
        {
            "tool_call_id": call.id or f"call-{number}",
            "function_name": call.name,
            "arguments": _as_object(call.arguments),
        }
        for number, call in enumerate((turn.response and turn.response.tool_calls) or [], 1)
    ]
    return _step(
        turn.time,
        "agent",
        (turn.response and turn.response.text) or "",
        model_name=turn.model,
        tool_calls=calls,
        metrics=_present(
            prompt_tokens=turn.input_tokens, completion_tokens=turn.output_tokens, cost_usd=turn.cost_usd
        ),
        llm_call_count=1,
        extra={"ledger_entries": [], "status": turn.status},
    )


def _add_request(steps: list[Step], turn: Turn, asked_in: dict[str, Step]) -> None:
    """A tool's result joins the step that called it, as ATIF requires. Other messages are steps."""
    for message in turn.request:
        if message.tool_call_id and (asker := asked_in.pop(message.tool_call_id, None)):
            result = {"source_call_id": message.tool_call_id, "content": message.text or ""}
            asker.setdefault("observation", {"results": []})["results"].append(result)
        elif message.text and message.role != "assistant":
            source = "system" if message.role in ("system", "developer") else "user"
            if not (steps and steps[0]["message"].strip() == message.text.strip()):
                steps.append(_step(turn.time, source, message.text))


def _steps(details: Details) -> list[Step]:
    """Gateway calls that a model's tool call led to are named on its step. Any other is a step itself."""
    steps: list[Step] = []
    asked_in: dict[str, Step] = {}
    acting: Step | None = None
    events: list[Entry | Turn] = [*details.entries, *details.transcript]
    for event in sorted(events, key=lambda event: event.time):
        if isinstance(event, Turn):
            _add_request(steps, event, asked_in)
            steps.append(step := _turn_step(event))
            asked_in |= {call["tool_call_id"]: step for call in step.get("tool_calls", [])}
            acting = step if "tool_calls" in step else None
        elif isinstance(event.body, Begin):
            steps.append(_step(event.time, "user", event.body.brief))
        elif isinstance(event.body, Call) and acting:
            acting["extra"]["ledger_entries"].append(event.seq)
        elif isinstance(event.body, Call):
            steps.append(_call_step(event, event.body))
    return steps or [{"source": "system", "message": "The episode ended before the candidate began."}]


def as_atif(details: Details, session: str) -> str:
    header, card = details.header, details.card
    usage = next((e.body.usage for e in details.entries if isinstance(e.body, Exit)), Usage(cost_usd=None))
    steps = [{"step_id": number, **step} for number, step in enumerate(_steps(details), 1)]
    verdict = {
        "id",
        "round",
        "seed",
        "protocol",
        "sealed",
        "outcome",
        "passed",
        "right_call",
        "fatal",
        "reason",
    }
    trajectory = {
        "schema_version": SCHEMA_VERSION,
        "session_id": session,
        "agent": _present(
            name=header.candidate if header else "unknown",
            version="unknown",
            model_name=header and header.model,
        ),
        "steps": steps,
        "final_metrics": _present(
            total_prompt_tokens=usage.input_tokens,
            total_completion_tokens=usage.output_tokens,
            total_cost_usd=usage.cost_usd,
            total_steps=len(steps),
        ),
        "extra": _present(
            daytwo_version=header and header.daytwo_version,
            scorecard=card and card.model_dump(include=verdict),
            problems=details.problems,
        ),
    }
    return json.dumps(trajectory, indent=1) + "\n"
