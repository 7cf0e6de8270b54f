"""A real worker that is sent SIGKILL at a chosen moment. Each is forked, to import torch once."""

import multiprocessing
import os
import signal
import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

PRELOADED = [
    *("mlpipeline.ner.model", "mlpipeline.stages.synonym_models", "sklearn.ensemble"),
    *("transformers.models.bert.modeling_bert", "onnxruntime.quantization", "onnxscript"),
    *("torch._dynamo", "django.db.models", __name__),
]


def _die():
    os.kill(os.getpid(), signal.SIGKILL)


def _work(home, database, stage, sql):
    def on_event(event, arguments):
        path = str(arguments[0]) if event == "open" else ""
        if stage and f"/.work/{stage}-" in path and path.endswith("recipe.json"):
            _die()

    def on_query(execute, statement, *others):
        result = execute(statement, *others)
        if sql and statement.replace('"', "").startswith(sql):
            _die()
        return result

    django.setup()
    settings.TERMLOOM_HOME, connection.settings_dict["NAME"] = home, database
    sys.addaudithook(on_event)
    with connection.execute_wrapper(on_query):
        call_command("db_worker", queue_name="models", batch=True, startup_delay=False, verbosity=0)


def work_until_killed(stage="", sql=""):
    """It dies with the stage's files all but in place, or after the statement. Returns its code."""
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(PRELOADED)
    arguments = settings.TERMLOOM_HOME, connection.settings_dict["NAME"], stage, sql
    worker = context.Process(target=_work, args=arguments)
    worker.start()
    worker.join()
    return worker.exitcode
