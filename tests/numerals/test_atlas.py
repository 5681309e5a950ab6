import json
import subprocess
import sys
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from engine.errors import InktraceError
from engine.numerals import added
from engine.numerals.atlas import explore
from engine.numerals.families import agreement
from engine.numerals.files import read_digits
from engine.numerals.insight import converge, explain, flatten, shared_clades
from engine.numerals.methods import SHIPPED, paper_method
from engine.numerals.picture import draw
from engine.numerals.records import explore_in, record
from engine.numerals.settings import Settings
from engine.store import Workspace
from engine.studies.numerals import tree_figures
from tests.numerals.digits import ODD_NAMES, digit_set

PAPERS_LANGUAGES = {
    *("Bangla", "English", "Chinese", "Gujarati", "Arabic", "Devanagari", "Thai"),
    *("Burmese", "Kannada", "Japanese", "Telugu", "Tamil", "Malayalam"),
}


@pytest.fixture(scope="module")
def western():
    return added.add("Mine", digit_set())


def nearest_to(atlas, label):
    return atlas.labels[atlas.nearest(atlas.labels.index(label))[0]]


@pytest.mark.parametrize("method", ["default", "paper"])
def test_both_methods_hold_every_source_and_the_papers_languages(method):
    languages, sources = explore(Settings(method)), explore(Settings(method, "source"))
    assert set(languages.labels) >= PAPERS_LANGUAGES
    assert {leaf.title for leaf in languages.leaves if leaf.typeset} == {
        "Tamil (typeset)",
        "Malayalam (typeset)",
    }
    assert sum(not leaf.typeset for leaf in sources.leaves) == 25
    assert np.array_equal(sources.similarity, sources.similarity.T)


def test_the_shipped_atlas_finds_known_kin_and_its_recorded_figures_are_its_own():
    recorded = json.loads((SHIPPED / "figures.json").read_text("utf-8"))
    figures = tree_figures("default", SHIPPED)
    assert figures["same_script"] >= 16 and figures["with_a_twin"] == 17
    assert max(figures["clade_sizes"].values()) <= 4
    assert figures["cophenetic"] == pytest.approx(recorded["default"]["cophenetic"], abs=1e-5)


def test_kochs_loss_falls_on_both_of_the_papers_training_sets():
    curves = paper_method().curves
    assert set(curves) == {"bangla-numtadb", "telugu-cmaterdb"}
    assert all(epochs[-1]["loss"] < epochs[0]["loss"] / 2 for epochs in curves.values())


@pytest.mark.parametrize("pairs", [None, 10])
def test_choosing_scripts_leaves_their_similarity_as_it_was(pairs):
    whole = explore(Settings(pairs=pairs))
    part = explore(Settings(scripts=("Thai", "Arabic", "Khmer"), pairs=pairs))
    places = [whole.labels.index(label) for label in part.labels]
    assert part.similarity == pytest.approx(whole.similarity[np.ix_(places, places)], abs=1e-6)


def test_a_script_with_none_of_the_chosen_digits_is_left_out_with_a_notice():
    atlas = explore(Settings(digits=(0,)))
    assert "Japanese" not in atlas.labels
    assert "Japanese is left out: it has no 0." in atlas.notices


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (Settings(scripts=("Thai",)), "at least two scripts"),
        (Settings(scripts=("Thai", "Klingon")), "no language named Klingon"),
        (Settings(digits=()), "at least one digit"),
    ],
)
def test_a_choice_that_makes_no_tree_is_refused(settings, cause):
    with pytest.raises(InktraceError, match=cause):
        explore(settings)


def test_a_branch_is_explained_by_its_digits():
    atlas = explore(Settings())
    clade = atlas.tree.meeting(atlas.labels.index("Chinese"), atlas.labels.index("Japanese"))
    likeness = explain(atlas, *map(atlas.tree.leaves_under, clade.children))
    assert set(likeness.by_digit) == set(range(1, 10))
    assert np.mean(list(likeness.by_digit.values())) == pytest.approx(clade.similarity)


@pytest.mark.parametrize("method", ["default", "paper"])
def test_the_sampled_estimate_closes_in_on_the_exact_mean(method):
    result = converge(explore(Settings(method, pairs=200)).sampling, 0, 1)
    assert result.missed[-1] < result.missed[0] / 6
    assert result.missed[-1] == pytest.approx(result.expected[-1], rel=0.2)


def test_the_tree_agrees_with_the_families_and_a_scrambled_one_does_not():
    atlas = explore(Settings())
    scrambled = replace(atlas, leaves=tuple(np.random.default_rng(0).permutation(atlas.leaves)))
    assert agreement(atlas).p_value < 0.01 < agreement(scrambled).p_value
    assert agreement(explore(Settings(scripts=("Thai", "Khmer")))) is None


def test_the_map_keeps_like_scripts_close():
    atlas = explore(Settings())
    places, fit = flatten(atlas)
    thai = places[atlas.labels.index("Thai")]
    assert atlas.labels[np.linalg.norm(places - thai, axis=1).argsort()[1]] == "Khmer"
    assert fit > 0.5


def test_the_two_methods_share_some_clades_but_not_all():
    ours, theirs = explore(Settings()), explore(Settings("paper"))
    assert frozenset({"Chinese", "Japanese"}) in shared_clades(ours, theirs) < shared_clades(ours, ours)


def test_drawn_western_digits_land_beside_english(western):
    assert nearest_to(explore(Settings(), [western.script]), "Mine") == "English"
    assert western.notices == ()


@pytest.mark.parametrize(
    ("file", "language"),
    [
        ("t10k-images-idx3-ubyte", "English"),
        ("telugu-testing-images.npz", "Telugu"),
        ("usps-pixels.csv", "English"),
        ("persian-small_dataset.csv", "Persian"),
    ],
)
def test_published_digit_files_land_beside_their_language(shared, file, language):
    addition = added.add("Mine", read_digits([shared / "samples" / "digit-files" / file]))
    assert nearest_to(explore(Settings(), [addition.script]), "Mine") == language


def test_a_set_with_gaps_is_accepted_with_notices_that_name_them():
    zero = added.add("Zero", digit_set([0], each=1))
    assert "missing 1, 2, 3, 4, 5, 6, 7, 8 and 9" in zero.notices[0]
    assert "only one image of 0" in zero.notices[1]
    atlas = explore(Settings(), [zero.script])
    assert atlas.rows()[-1][atlas.labels.index("Japanese")] is None
    assert any("Japanese and Zero share no digit" in notice for notice in atlas.notices)
    assert "nan" not in atlas.newick().replace("Devanagari", "")


def test_odd_names_stay_text_in_the_picture_and_the_csv(western):
    scripts = [
        replace(western.script, source=replace(western.script.source, id=n, language=n)) for n in ODD_NAMES
    ]
    atlas = explore(Settings(), scripts)
    picture = ElementTree.fromstring(draw(atlas, 5))
    assert set(ODD_NAMES) <= {text.text for text in picture.iterfind(".//{*}text")}
    assert len(picture.findall(".//*[@data-cell]")) == len(atlas.leaves) * (len(atlas.leaves) - 1)
    assert "\r\n'=1+1," in atlas.csv().decode()


@pytest.mark.parametrize("name", ["", "English", "thai-kittinan", "Mine", "a\nb", "x" * 61])
def test_a_name_that_is_taken_or_unfit_is_refused(western, name):
    with pytest.raises(InktraceError, match="name"):
        added.check_name(name, [western.script])


def test_a_kept_script_comes_back_and_is_embedded_again_for_a_new_encoder(western):
    workspace = Workspace()
    added.keep(western, workspace)
    assert [script.digest for script in added.kept(workspace)] == [western.script.digest]
    with workspace.connect() as db:
        db.execute("UPDATE digit_sets SET encoder = 'older', embedded = ''")
    assert [script.digest for script in added.kept(workspace)] == [western.script.digest]


def test_removing_a_script_leaves_no_trace_of_it(western, workspace):
    added.keep(western, Workspace())
    record(explore_in(Workspace(), Settings(), [western.script]), Workspace())
    assert added.remove("Mine", Workspace())
    assert added.kept(Workspace()) == []
    assert not any(b"Mine" in file.read_bytes() for file in workspace.rglob("*") if file.is_file())


def test_a_matrix_is_cached_and_recorded_once(workspace):
    for _ in range(2):
        record(atlas := explore_in(Workspace(), Settings()), Workspace())
    assert len(list((workspace / "cache").iterdir())) == 1
    with Workspace().connect() as db:
        assert db.execute("SELECT labels, similarity FROM matrices").fetchall() == [
            (atlas.labels, atlas.rows())
        ]


def test_the_shipped_atlas_needs_no_torch():
    code = (
        "import sys, engine.cli as c; c.app(['atlas'], standalone_mode=False); print('torch' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], encoding="utf-8").endswith("False\n")
