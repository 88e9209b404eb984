"""A second, slow reading of the combat rules, which shares no code with the engine.

It plays a fight again beside its log. The log supplies only what the rules leave open, the choices and the faces of
the dice. Every other event is predicted, so one that is missing, extra, out of order or miscounted is a Violation.
"""

from auditor.log import Violation
from auditor.tables import audit_tables
from auditor.turns import audit

__all__ = ["Violation", "audit", "audit_tables"]
