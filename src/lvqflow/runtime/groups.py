"""Keeping a rule that asks for a GPU, or for a partition of its own, apart from the rest of its cluster group."""

from collections.abc import Iterable, Mapping

from snakemake.dag import DAG
from snakemake.jobs import Job

_AMOUNTS = ("mem", "disk", "runtime", "cpus_per_task", "tmpdir")  # what the members of an allocation may differ in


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
