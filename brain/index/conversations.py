"""Query the messages that stand next to one in its conversation."""

from datetime import timedelta

from brain.index.observations import COLUMNS, first_number, from_row
from brain.index.view import View
from brain.store.observation import Observation


def around(view: View, message: Observation, reach: int) -> list[Observation]:
    """List a message with up to `reach` on either side, oldest first, less those that the reader may not see."""
    same = "kind = 'message' AND session IS ?"
    values: list[object] = [message.session]
    if not message.session:
        start = message.at - timedelta(days=1) if message.at.year > 1 else message.at
        end = message.at + timedelta(days=1) if message.at.year < 9999 else message.at
        same += " AND speaker IS ? AND num BETWEEN ? AND ?"
        values += [message.speaker, first_number(start), first_number(end, after=True)]

    def side(sign: str, order: str) -> list[Observation]:
        beyond = f"num {sign} (SELECT num FROM observations WHERE id = ?)"
        query = f"SELECT {COLUMNS} FROM observations o WHERE {beyond} AND {same} ORDER BY num {order} LIMIT ?"
        found = map(from_row, view.index.db.run(query, message.id, *values, reach).fetchall())
        zone = view.config.zone
        return [o for o in found if o._conversation(zone) == message._conversation(zone) and view.may_see(o)]

    return [*reversed(side("<", "DESC")), message, *side(">", "ASC")]
