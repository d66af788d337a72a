"""What a run prints: its progress, then each warning once, and last its results or why it failed.

It filters Snakemake's console alone, so Snakemake's log stays whole.
"""

import atexit
import logging
import re
import sys
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from snakemake.logging import logger
from snakemake.settings.enums import Quietness
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from lvqflow.core.errors import MOST_PROBLEMS_SHOWN
from lvqflow.core.progress import progress_file

CAUSE = "lvqflow_cause"  # marks the record that says why a job failed
INCOMPLETE = "The run is incomplete, so tables and models in results/ may be from an earlier run."
_PREAMBLE = (LogEvent.WORKFLOW_STARTED, LogEvent.RESOURCES_INFO, LogEvent.RUN_INFO)
_PREAMBLE_TEXTS = ("Using shell", "Building DAG", "Assuming unrestricted", "Group jobs: inactive")
_SAYS_NO_CAUSE = ("Exiting because a job execution failed", "At least one job did not complete successfully")
_MOST_CAUSES_SHOWN = 3
_CAUSE_IN_A_LOG = re.compile(r"^Error in .*", re.MULTILINE | re.DOTALL)
_PIPED_LINES, _MOST_SILENT_SECONDS = 5, 120
_BAR = "{n}/{total} jobs |{bar:20}| {elapsed} {desc}"


def attach(workflow: Any, snakefile: Path, report: Path, headline: Path) -> None:
    """A workflow that includes lvqflow keeps its own console, and so does a logger plugin."""
    handler = next((each for each in logger.handlers if each.name == "DefaultStreamHandler"), None)
    is_ours = Path(workflow.main_snakefile).resolve() == snakefile.resolve()
    if handler and is_ours and workflow.is_main_process:
        console = Console(workflow, report, headline)
        handler.filters.insert(0, console)
        atexit.register(console.finish)  # Snakemake has its own last words after its hooks


class Console(logging.Filter):
    def __init__(self, workflow: Any, report: Path, headline: Path) -> None:
        super().__init__()
        self._workflow = workflow
        self._report, self._headline = report.absolute(), headline.absolute()  # --directory ends before `finish`
        self._report_as_output = str(report)
        self._warnings, self._causes = Counter[str](), Counter[str]()
        self._display: ProgressDisplay | None = None
        self._started = self._job_failed = self._stopped = False

    def filter(self, record: logging.LogRecord) -> bool:
        if self._workflow.dryrun:
            return True
        event, text = getattr(record, "event", None), record.getMessage()
        self._follow(record, event, text)
        if self._is_in_full():
            return True
        if not self._started:
            return event not in _PREAMBLE and not text.startswith(_PREAMBLE_TEXTS)
        if record.levelno < logging.ERROR or hasattr(record, CAUSE):
            return False
        if event == LogEvent.JOB_ERROR:
            return not (self._causes or self._stopped)
        return not any(words in text for words in _SAYS_NO_CAUSE)

    def finish(self) -> None:
        if self._display:
            self._display.close()
        if not self._started:
            return
        failed = any(True for _ in self._workflow.dag.needrun_jobs())
        if self._is_quiet_about(Quietness.ALL) and not failed:
            return
        with suppress(OSError):  # as when piped into `head`
            for line in _counted(self._warnings, MOST_PROBLEMS_SHOWN, "warnings"):
                _say(line)
            if failed:
                self._show_failure()
            else:
                self._show_results()

    def _is_quiet_about(self, *kinds: Quietness) -> bool:
        return any(kind in kinds for kind in self._workflow.output_settings.quiet or ())

    def _is_in_full(self) -> bool:
        """A cluster's run needs the ids and logs of its jobs."""
        output = self._workflow.output_settings
        asked_for = output.verbose or output.printshellcmds or output.debug_dag
        return bool(asked_for) or not self._workflow.local_exec

    def _follow(self, record: logging.LogRecord, event: LogEvent | None, text: str) -> None:
        fields = vars(record)
        if event == LogEvent.RUN_INFO and "stats" in fields:
            self._started = True
            if not self._is_in_full() and not self._is_quiet_about(Quietness.PROGRESS, Quietness.ALL):
                self._display = ProgressDisplay(fields["stats"]["total"])
        elif event in (LogEvent.JOB_ERROR, LogEvent.GROUP_ERROR):
            self._job_failed = True
            if not self._workflow.local_exec:
                self._causes.update(_causes_in_logs(fields))
        elif text.startswith(("Terminating processes on user request", "Will exit after finishing")):
            self._stopped = True
        elif CAUSE in fields:
            self._causes[text] += 1
        elif self._started and record.levelno == logging.WARNING:
            self._warnings[text] += 1

        if self._display and event == LogEvent.JOB_INFO and fields["log"]:
            self._display.begin(fields["jobid"], fields["log"][0])
        elif self._display and event == LogEvent.JOB_FINISHED:
            self._display.end(fields["job_id"])
        elif self._display and event == LogEvent.JOB_ERROR:
            self._display.drop(fields["jobid"])

    def _show_results(self) -> None:
        is_a_target = any(self._report_as_output in job.output for job in self._workflow.dag.jobs)
        if is_a_target and self._headline.exists():
            _say(f"\n{self._headline.read_text(encoding='utf-8')}\nReport: {self._report}", results=True)
        else:
            _say(f"Done. The results are in {self._report.parent}", results=True)

    def _show_failure(self) -> None:
        _say(INCOMPLETE)
        for file in self._workflow.logger_manager.get_logfile():
            _say(f"Its whole log: {file}")
        if self._causes:
            for line in _counted(self._causes, _MOST_CAUSES_SHOWN, "errors"):
                _say(line)
        elif self._job_failed and not self._stopped:
            _say("A job failed, for the reason above. Mend that, and run the same command again.")
        else:
            _say("It was stopped. Run the same command again to go on from there.")


def _causes_in_logs(error: dict[str, Any]) -> set[str]:
    """A cluster's job has told its cause only to its log."""
    causes = set()
    for job in error.get("job_error_info", [error]):
        for log in job["log"]:
            with suppress(OSError):
                if cause := _CAUSE_IN_A_LOG.search(Path(log).read_text(encoding="utf-8", errors="replace")):
                    causes.add(cause[0].strip())
    return causes


def _counted(messages: Counter[str], most: int, kind: str) -> list[str]:
    lines = [f"{text} ({count} times)" if count > 1 else text for text, count in list(messages.items())[:most]]
    if len(messages) > most:
        lines.insert(0, f"The first {most} of {len(messages)} different {kind}; the logs have all:")
    return lines


def _say(text: str, results: bool = False) -> None:
    stream = sys.stdout if results else sys.stderr
    print(text.encode(stream.encoding, "replace").decode(stream.encoding), file=stream, flush=True)


class ProgressDisplay:
    def __init__(self, total: int) -> None:
        self._total, self._done, self._running = total, 0, dict[int, str]()
        self._began = self._last_line = time.monotonic()
        self._lock, self._closed = threading.RLock(), threading.Event()
        self._bar = tqdm(total=total, bar_format=_BAR, dynamic_ncols=True) if sys.stderr.isatty() else None
        if self._bar is None:
            self._print(f"Running {total} job(s). For all of Snakemake's output, add -p.")
        threading.Thread(target=self._keep_current, daemon=True).start()

    def begin(self, job: int, log: str) -> None:
        with self._lock:
            self._running[job] = log

    def drop(self, job: int) -> None:
        with self._lock:
            self._running.pop(job, None)

    def end(self, job: int) -> None:
        with self._lock:
            self.drop(job)
            steps_before = _PIPED_LINES * self._done // self._total
            self._done += 1
            if self._bar is not None or _PIPED_LINES * self._done // self._total > steps_before:
                self._show()

    def close(self) -> None:
        with self._lock:
            self._closed.set()
            if self._bar is not None:
                self._bar.close()

    def _keep_current(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                is_due = self._bar is not None or time.monotonic() - self._last_line > _MOST_SILENT_SECONDS
                if is_due and not self._closed.is_set():
                    self._show()

    def _show(self) -> None:
        if self._bar is not None:
            self._bar.n = self._done
            self._bar.set_description_str(self._longest_job())
        else:
            elapsed = tqdm.format_interval(time.monotonic() - self._began)
            self._print(f"{self._done}/{self._total} jobs done after {elapsed}. {self._longest_job()}".strip())

    def _longest_job(self) -> str:
        """Its name, and how far it is."""
        log = next(iter(self._running.values()), None)
        if log is None:
            return ""
        name = Path(log).with_suffix("").as_posix().removeprefix("logs/")
        with suppress(OSError):
            name += f", {progress_file(log).read_text(encoding='utf-8')}"
        return f"Now: {name}"

    def _print(self, line: str) -> None:
        self._last_line = time.monotonic()
        with suppress(OSError):
            print(line, file=sys.stderr, flush=True)
