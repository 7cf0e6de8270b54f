from django.apps import AppConfig


class PatentsConfig(AppConfig):
    name = "patents"

    def ready(self) -> None:
        """Every import of a corpus then knows patent files, and keeps what they say."""
        from kg.importing.corpora import SIEVES
        from kg.readers import corpora
        from patents import readers
        from patents.sifting import sift

        corpora.FORMATS[readers.FORMAT] = readers.read_file
        corpora.RECOGNISERS[readers.FORMAT] = readers.recognises
        if sift not in SIEVES:
            SIEVES.append(sift)
