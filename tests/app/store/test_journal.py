from structlog.testing import capture_logs

from app.domain.fix import FAULT, Step
from app.store.journal import StoredJournal


async def test_a_fault_reaches_the_log_and_the_conversation_does_not(store):
    journal = StoredJournal(store, "run", on_step=None)
    with capture_logs() as logs:
        await journal.transcribe(Step.FIX, "assistant", "The sign is wrong.")
        await journal.transcribe(Step.FIX, FAULT, "KeyError: 'item'")
    assert logs == [{"event": "run failed", "exception": "KeyError: 'item'", "log_level": "error"}]
