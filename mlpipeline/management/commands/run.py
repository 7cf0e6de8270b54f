from dataclasses import asdict, replace
from typing import Any

from django.core.management import CommandParser

from kg.errors import UserError
from mlpipeline import lineage, planning
from mlpipeline.choices import Choices, ids_named
from mlpipeline.management.options import add_settings_options, overrides_in
from mlpipeline.runs import create_run, resume_run
from mlpipeline.stages import PUBLISH, TITLES
from termloom.management.base import TermloomCommand

SOURCE_OPTIONS = {"corpora": "--corpus", "vocabularies": "--vocabulary", "gold_sets": "--gold"}
FLAGS = {
    "--no-gold": "train on no gold set",
    "--retrain": "also train on the decisions made so far",
    "--keep-models": "use the live run's models, sources and settings; process only what is new",
    "--force": "go live even if the result looks worse",
    "--plan": "only show what would be reused, and how long the rest would take",
    "--resume": "go on with the newest run, if it stopped early",
}


class Command(TermloomCommand):
    help = "Run the pipeline in the foreground and publish the graph."

    def add_arguments(self, parser: CommandParser) -> None:
        add_settings_options(parser)
        parser.set_defaults(recipe=None)
        for name, option in SOURCE_OPTIONS.items():
            parser.add_argument(
                option, dest=name, action="append", metavar="NAME", help="repeatable; default: all"
            )
        parser.add_argument(
            "--until", choices=TITLES, default=PUBLISH, help="the last stage to run"
        )
        parser.add_argument(
            "--redo", choices=TITLES, help="run this stage and the later ones even if unchanged"
        )
        for flag, meaning in FLAGS.items():
            parser.add_argument(flag, action="store_true", help=meaning)

    def perform(self, **options: Any) -> dict[str, Any]:
        choices = self.choices_in(options)
        if options["resume"]:
            if choices != Choices() or options["plan"]:
                raise UserError("A resumed run keeps its own options, so give --resume alone.")
            if (job := lineage.latest_run()) is None:
                raise UserError("There is no run to resume.")
            job = resume_run(job)
        elif options["plan"]:
            plan = planning.plan(choices)
            stages = {step.name: step.action for step in plan.steps}
            return {"stages": stages, "estimated_seconds": round(plan.seconds)}
        else:
            job = create_run(**asdict(choices))
        result = self.in_foreground(job)
        if result.get("outcome") == "held":
            self.stderr.write(
                f"Run {job.pk} is held and is NOT live. Look at it on the Versions page, then "
                "use `termloom versions publish` or `termloom versions discard`."
            )
        return result

    def choices_in(self, options: dict[str, Any]) -> Choices:
        start = Choices.of_live_run() if options["keep_models"] else Choices()
        chosen: dict[str, Any] = {
            what: ids_named(what, options[what]) for what in SOURCE_OPTIONS if options[what]
        }
        if options["no_gold"]:
            if "gold_sets" in chosen:
                raise UserError("Give --gold or --no-gold, not both.")
            chosen["gold_sets"] = []
        return replace(
            start,
            recipe=options["recipe"] or start.recipe,
            overrides=start.overrides | overrides_in(options),
            redo=options["redo"] or "",
            **chosen,
            **{name: options[name] for name in ("until", "retrain", "keep_models", "force")},
        )
