COUNTERPARTS = {}


def add_work(world):
    pass


def examples(world):
    return {}


def pages(world):
    return {}
