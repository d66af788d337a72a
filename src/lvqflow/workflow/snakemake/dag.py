"""Where lvqflow changes Snakemake's behaviour: which jobs are due, how they run, what is deleted, and the cores.

The jobs of a workflow that uses lvqflow as a module are left to Snakemake.
"""

import atexit
import gc
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import psutil
import snakemake.workflow
from snakemake.dag import DAG
from snakemake.exceptions import WorkflowError
from snakemake.io import is_flagged
from snakemake.jobs import Job, Reason
from snakemake.logging import logger
from snakemake.rules import Rule
from snakemake.utils import available_cpu_count

from lvqflow.core.errors import refuse
from lvqflow.workflow.cache import Cache
from lvqflow.workflow.ownership import JobFiles, ResultsFolder
from lvqflow.workflow.plan import Setup, shown_without_traceback
from lvqflow.workflow.pool import give_memory_back
from lvqflow.workflow.receipts import Receipt, result_digests
from lvqflow.workflow.snakemake import machine_of, refuse_snakemake
from lvqflow.workflow.snakemake.dispatch import end_processes, expect_jobs, ledger

_DEFAULT_RATE_LIMIT = (100, 1)  # jobs, and seconds
_JOBS_WEIGHED_PER_CORE = 16
_JOBS_PER_PROCESS, _MEGABYTES_PER_PROCESS = 10, 2000
_GROWTH_MEGABYTES = 60  # of this process while the jobs run, with the processes that track its workers
_AMOUNTS = ("mem", "disk", "runtime", "cpus_per_task", "tmpdir")  # what the members of an allocation may differ in


def adapt(workflow: Any) -> None:
    _replace_the_dag(workflow)
    if workflow.modifier.is_main_snakefile():
        gc.freeze()  # searching Snakemake's libraries for garbage, now and at the end, would take half a second
        atexit.register(gc.freeze)
    cores = workflow.resource_settings.cores
    if cores is None and workflow.modifier.is_main_snakefile():
        cores = available_cpu_count()  # in the default profile, `cores: all` would win over the user's own profile
    if workflow.remote_exec and "SLURM_CPUS_PER_TASK" in os.environ:
        cores = min(cores, int(os.environ["SLURM_CPUS_PER_TASK"]))  # a job step is told to use all of its node's
    workflow.resource_settings.cores = cores
    workflow.register_resource("_cores", cores)


def _replace_the_dag(workflow: Any) -> None:
    """A method that Snakemake has renamed would never be called, and time stamps would decide without a word."""
    extended = [name for name, member in vars(ReceiptDAG).items() if callable(member) and not name.startswith("_")]
    needed = [(DAG, name) for name in extended] + [(workflow, "_prepare_dag")]
    if missing := [name for owner, name in needed if not hasattr(owner, name)]:
        refuse_snakemake(f"it lacks {', '.join(missing)}")
    snakemake.workflow.DAG, prepare = ReceiptDAG, workflow._prepare_dag
    is_main_snakefile = workflow.modifier.is_main_snakefile()

    def prepare_and_check(*arguments: object, **options: object) -> None:
        if is_main_snakefile:
            _give_the_jobs_their_memory(workflow)
        prepare(*arguments, **options)
        if not isinstance(workflow.dag, ReceiptDAG):
            refuse_snakemake("it builds its DAG in another way")

    workflow._prepare_dag = prepare_and_check


def _give_the_jobs_their_memory(workflow: Any) -> None:
    """What this process leaves of the run's, now that it has read the data sets."""
    machine = machine_of(workflow)
    if not machine.is_cluster:
        give_memory_back()
        own = psutil.Process().memory_info().rss / 1e6 + _GROWTH_MEGABYTES
        workflow.register_resource("mem_mb", max(1, int(machine.megabytes - own)))


def is_ours(job: Job) -> bool:
    return _is_our_rule(job.rule) and bool(job.output)


def _is_our_rule(rule: Rule) -> bool:
    return isinstance(rule.params.get("setup"), Setup)


def receipt_of(job: Job) -> Receipt:
    return Receipt(job.params.setup.receipts, job.params.call.recipe, job.input, job.output)


def _files_of(job: Job) -> JobFiles:
    """By the rule's patterns, since a data set or a module's prefix may be called "work" too."""
    is_internal = ["work" in pattern.rpartition("results/")[2].split("/") for pattern in job.rule.output]
    internal = {Path(file) for file, flag in zip(job.output, is_internal, strict=True) if flag}
    return JobFiles([Path(file) for file in job.output], internal, str(job.log[0]), receipt_of(job).file)


class ReceiptDAG(DAG):
    _current: frozenset[Job] = frozenset()
    _has_judged = False

    def __init__(self, *arguments: object, **options: object) -> None:
        super().__init__(*arguments, **options)
        self._folders: dict[Path, ResultsFolder] = {}  # several, if lvqflow is used as several modules

    async def update_needrun(self, create_inventory: bool = False) -> None:
        """Snakemake runs a job that has a reason, and does not look at one that is finished."""
        self._current, self._has_judged = frozenset(self._judge_our_jobs()), True
        try:
            await super().update_needrun(create_inventory)
        finally:
            self._current = frozenset()
        if self.workflow.is_main_process:
            result_digests().save()

    def finished(self, job: Job) -> bool:
        return job in self._current or super().finished(job)

    async def incomplete_files(self) -> list[str]:
        """A job that was cut short has no receipt, so Snakemake need not ask what to do about it."""
        ours = {file for job in self.jobs if is_ours(job) for file in job.output}
        return [file for file in await super().incomplete_files() if file not in ours]

    def update_groups(self) -> None:
        """SLURM's executor does not tell an allocation of the profile's groups.

        So its members would run one after the other, each as a job step with a Snakemake of its own.
        """
        due = list(self.needrun_jobs())
        if self.workflow.remote_exec and not self.workflow.local_exec and len(due) > 1 and all(map(is_ours, due)):
            for job in due:
                job.group = "allocation"
            self.workflow.group_settings.group_components = {"allocation": len(due)}
        elif self.workflow.is_main_process and self.workflow.resource_settings.overwrite_resources:
            regroup(self, [job for level in self.toposorted() for job in level if is_ours(job) and self.needrun(job)])
        join_surrounding_groups(self, filter(is_ours, due))
        super().update_groups()

    async def postprocess(self, *arguments: bool, check_initial: bool = False, **options: bool) -> None:
        await super().postprocess(*arguments, check_initial=check_initial, **options)
        if not self._has_judged:
            refuse_snakemake("it finds the due jobs in another way")
        if check_initial and self.workflow.is_main_process:
            refusals = (job.params.call.refusal for job in self.needrun_jobs() if is_ours(job))
            with shown_without_traceback():
                refuse(list(filter(None, dict.fromkeys(refusals))))
        if check_initial and not self.workflow.dryrun:
            self._before_the_first_job()

    def register_running(self, jobs: set[Job]) -> None:
        """The last step before Snakemake deletes the jobs' outputs."""
        super().register_running(jobs)
        if self.workflow.is_main_process and not self.workflow.dryrun:
            for job in filter(is_ours, _members(jobs)):
                with _stopping_at_file_errors():
                    self._folder_of(job).make_way(_files_of(job))

    def cleanup_workdir(self) -> None:
        """The first step after the last job, whether or not all succeeded."""
        super().cleanup_workdir()
        end_processes()
        for folder in self._folders.values():
            with _stopping_at_file_errors():
                for message in folder.settle():
                    logger.warning(message)

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """--delete-all-output. Snakemake would delete whatever lies at an output's path, and nothing else."""
        others = SimpleNamespace(jobs=[job for job in self.jobs if not is_ours(job)])
        await DAG.clean(others, only_temp=only_temp, dryrun=dryrun)
        by_folder = defaultdict[ResultsFolder, list[JobFiles]](list)
        for job in filter(is_ours, self.jobs):
            if not only_temp or all(is_flagged(file, "temp") for file in job.output):
                by_folder[self._folder_of(job)].append(_files_of(job))
        for folder, jobs in by_folder.items():
            with _stopping_at_file_errors():
                for message in folder.clean(jobs, dryrun):
                    logger.info(message)

    def _folder_of(self, job: Job) -> ResultsFolder:
        setup = job.params.setup
        return self._folders.setdefault(setup.results, ResultsFolder(setup))

    def _judge_our_jobs(self) -> set[Job]:
        """Give a reason to those that are due, and return those that are current."""
        current, due = set[Job](), set[Job]()
        for level in self.toposorted():
            for job in level:
                if self.finished(job) or not is_ours(job):
                    continue
                if self._is_forced(job) or not due.isdisjoint(self.job_dependencies(job)):
                    due.add(job)  # Snakemake sees these reasons for itself
                elif objection := receipt_of(job).objection():
                    due.add(job)
                    self._reason[job] = _Objection(objection)
                else:
                    current.add(job)
        return current

    def _is_forced(self, job: Job) -> bool:
        return job.rule in self.forcerules or not self.forcefiles.isdisjoint(job.output)

    def _before_the_first_job(self) -> None:
        workflow, ours = self.workflow, [job for job in self.jobs if is_ours(job)]
        if not ours:
            return
        due = list(filter(self.needrun, ours))
        if workflow.touch and due:
            sys.exit(
                f"Error: --touch cannot make lvqflow's results current, and {len(due)} of its jobs are due. "
                "Nothing was changed. Run without --touch; --dry-run tells why each job is due."
            )
        if not workflow.local_exec and " " in sys.executable:
            sys.exit(
                f"Error: Snakemake cannot start cluster jobs with the Python at {sys.executable}. "
                "Install lvqflow under a path without spaces."
            )
        if workflow.is_main_process:
            Cache(min(job.params.setup.cache_gigabytes for job in ours)).trim()
            with _stopping_at_file_errors():
                for folder in set(map(self._folder_of, due)):
                    folder.outdate_report()
        if workflow.local_exec:
            self._keep_scheduling_linear()
            if all(is_ours(job) for job in self.needrun_jobs() if job.output):  # what others use is unknown
                ledger.open(workflow.cores, machine_of(workflow).megabytes)
                self._warm_up(len(due))
        # Else each job starts another Snakemake, also within a cluster's group. Other workflows' rules may need that.
        if not any(rule.is_run or rule.shadow_depth for rule in self.rules if not _is_our_rule(rule)):
            workflow.execution_settings.use_threads = True

    def _warm_up(self, due: int) -> None:
        """A process that only a few short jobs would use is not worth starting early."""
        in_order = (job for level in self.toposorted() for job in level if is_ours(job) and self.needrun(job))
        most = min(self.workflow.cores, due / _JOBS_PER_PROCESS, ledger.free_megabytes() / _MEGABYTES_PER_PROCESS)
        expect_jobs((job.params.call.function for job in in_order), int(most))

    def _keep_scheduling_linear(self) -> None:
        """Snakemake weighs all ready jobs whenever one ends, and under a rate limit once a second ever after."""
        scheduling = self.workflow.scheduling_settings
        limit = scheduling.max_jobs_per_timespan
        if limit and (limit.max_jobs, limit.timespan) == _DEFAULT_RATE_LIMIT:  # it is there to spare a cluster
            scheduling.max_jobs_per_timespan = None
        has_priorities = self.priorityfiles or self.priorityrules or any(rule.priority for rule in self.rules)
        if scheduling.subsample is None and not has_priorities:
            scheduling.subsample = _JOBS_WEIGHED_PER_CORE * self.workflow.cores


class _Objection(Reason):
    """Snakemake's console shows it as the job's reason."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.forced, self._text = True, text

    def __str__(self) -> str:
        return self._text

    def get_names(self) -> Iterator[str]:
        yield self._text.partition(":")[0].lower()


@contextmanager
def _stopping_at_file_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise WorkflowError(
            f"Cannot move or remove {error.filename}: {error.strerror}. Check free space and permissions, and rerun."
        ) from None


def _members(jobs: Iterable[Job]) -> Iterator[Job]:
    for job in jobs:
        yield from job.jobs if job.is_group() else [job]


def join_surrounding_groups(dag: DAG, jobs: Iterable[Job]) -> None:
    """A group cannot wait for a job that waits for it. So a job between two members joins, whatever a profile names."""
    for job in jobs:
        if job.group is None:
            before = {each.group for each in dag.job_dependencies(job) if dag.needrun(each)}
            job.group = next((each.group for each in dag.depending[job] if each.group and each.group in before), None)


def regroup(dag: DAG, jobs: Iterable[Job]) -> None:
    """`jobs` come after those that they depend on.

    A group holds the sum of its members' GPUs for all of its time, and cannot have two partitions. So a job with a GPU
    runs alone, and a rule with other wishes of its own is grouped only with itself. What follows either starts a new
    group, since a group cannot wait for a job that waits for it.
    """
    given: Mapping[str, Mapping[str, object]] = dag.workflow.resource_settings.overwrite_resources
    wishes = {rule: [name for name in names if not name.startswith(_AMOUNTS)] for rule, names in given.items()}
    stages = dict[Job, int]()
    for job in jobs:
        group, own = job.rule.expand_group(job.wildcards_dict), wishes.get(job.rule.name, [])
        if group is None:
            continue
        before = [each for each in dag.job_dependencies(job) if each in stages and each.rule.group == job.rule.group]
        stages[job] = max((stages[each] + bool(wishes.get(each.rule.name)) for each in before), default=0)
        if any("gpu" in name for name in own):
            job.group = f"{group}-gpu-{len(stages)}"  # None would mean its rule's group
        elif own or stages[job]:
            job.group = f"{group}-{job.rule.name if own else stages[job]}"
            dag.workflow.parent_groupids[job.group] = job.rule.group  # for its `group-components`
