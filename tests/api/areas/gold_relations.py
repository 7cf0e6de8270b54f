from tests.api.areas.listing import viewer

COUNTERPARTS = {}


def add_work(world):
    pass


def examples(world):
    return {"list_relation_disagreements": viewer(world.gold_set.pk)}


def pages(world):
    return {}
