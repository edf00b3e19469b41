"""Measures pairs on real memory: `python -m tools.evaluation.real_pairs [--held-out] [--written FOLDER]`.

It needs ../shared/corpus and no model. FOLDER holds contradictions and rewordings that were written against
the corpus. A raised pair that neither the labels nor data/pairs-read.tsv tell of is listed, to be read.
"""

import argparse
from collections import Counter

from memtui.detectors.pairs import PairText
from memtui.detectors.pairs.search import PairSearch
from memtui.scan.mirrors import agent_of_path
from tools.evaluation import corpus, real_notes


class Tally:
    """Counts, for each measure, the cases that were right and the cases in all."""

    def __init__(self):
        self.right, self.total = Counter(), Counter()
        self.unread = []

    def count(self, measure, is_right):
        self.right[measure] += bool(is_right)
        self.total[measure] += 1

    def share(self, measure):
        return self.right[measure] / self.total[measure]


def _count_raised(project, links, tally):
    placed, conflicts = real_notes.texts_of(project), []
    for link in links:
        a, b = placed[link.a], placed[link.b]
        places = [(a.path, a.line_at(link.a_sentence[0])), (b.path, b.line_at(link.b_sentence[0]))]
        agents = {agent_of_path(side.path) for side in (a, b) if side.text.file} - {""}
        if link.kind == "duplicate" and len(agents) > 1:
            continue  # The scan takes these for mirrors.
        conflicts += [places] * (link.kind == "conflict")
        is_real = real_notes.is_real(project, link.kind, places)
        tally.count(f"raised {link.kind}s that are real", is_real)
        if is_real is None:
            tally.unread.append(
                "\t".join([project, link.kind, "?", *(f"{path}:{line}" for path, line in places)])
            )
    for label in real_notes.labels_of(project):
        if label["kind"] == "conflict" and label["plain"]:
            tally.count(
                "plain labelled conflicts found", any(real_notes.is_about(label, each) for each in conflicts)
            )


def _count_plant(search, texts, plant, source, tally):
    links = search.links([*texts, plant.note], fresh=[len(texts)])
    raised = [texts[link.a].text[slice(*link.a_sentence)] for link in links if link.kind == "conflict"]
    if plant.contradicts:
        is_found = any(map(plant.is_aimed_at, raised))
        for measure in (
            ("", f": {plant.kind}", f", in {plant.wording} words") if source == "written" else [""]
        ):
            tally.count(f"{source} contradictions found{measure}", is_found)
    else:
        tally.count("written parallel or agreeing sentences left alone", not raised)


def measure(projects, folder=None, each=2):
    tally = Tally()
    for project in projects:
        held_out, search = project in corpus.HELD_OUT, PairSearch()
        placed = real_notes.texts_of(project)
        texts = [each.text for each in placed]
        _count_raised(project, search.links(texts), tally)
        for plant in real_notes.mechanical_plants(project, each):
            _count_plant(search, texts, plant, "mechanical", tally)
        for plant in real_notes.written_plants(folder, held_out):
            if plant.project == project:
                _count_plant(search, texts, plant, "written", tally)
        for row in real_notes.written_rows(folder, "reworded", held_out):
            if row["project"] == project:
                links = search.links([*texts, PairText(row["text"])], fresh=[len(texts)])
                originals = [placed[link.a].path == row["path"] for link in links if link.kind == "duplicate"]
                tally.count("reworded notes found", any(originals))
                for is_original in originals:
                    tally.count("duplicates of a reworded note that are its original", is_original)
    return tally


def report(held_out=False, folder=None):
    if corpus.CORPUS.is_dir():
        tally = measure(corpus.projects(held_out), folder)
        for name, total in sorted(tally.total.items()):
            print(f"  {name}: {tally.right[name]}/{total} ({tally.share(name):.0%})")
        print(*tally.unread, sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--held-out", action="store_true")
    parser.add_argument("--written", metavar="FOLDER")
    options = parser.parse_args()
    report(options.held_out, options.written)
