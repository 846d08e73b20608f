"""The three benchmarks at full size, as trees of empty files named from the official lists."""

import shutil
from collections import Counter

import pytest

from zsar.datasets.catalog import read_catalog
from zsar.errors import ZsarError
from zsar.params.datasets import DatasetParams

pytestmark = pytest.mark.shared


def catalog(videos, **settings):
    return read_catalog(DatasetParams(videos=videos, **settings))


def on_side(found, fold, side, values):
    return {value for value, mark in zip(values, found.folds[fold], strict=True) if mark == side}


def test_ucf101(shared, tree, tmp_path):
    lists = shared / "benchmarks/ucf101/ucfTrainTestlist"
    named = {
        path.stem: {line.split()[0] for line in path.read_text().splitlines()}
        for path in lists.glob("t*")
    }
    root = tree(named["trainlist01"] | named["testlist01"], "UCF-101")
    shutil.copytree(lists, tmp_path / "UCF101TrainTestSplits-RecognitionTask" / lists.name)
    found = catalog(tmp_path)
    assert found == catalog(root, layout="UCF101") == catalog(root, folds=lists.parent)
    assert (found.benchmark, found.notes, len(found.ids)) == ("ucf101", [], 13_320)
    assert found.classes == (lists / "classInd.txt").read_text().split()[1::2]
    assert len(set(found.groups)) == 101 * 25
    for fold in range(3):
        assert on_side(found, fold, "train", found.ids) == named[f"trainlist0{fold + 1}"]
        assert on_side(found, fold, "test", found.ids) == named[f"testlist0{fold + 1}"]
        assert len(on_side(found, fold, "test", found.groups)) == 101 * 7

    shutil.rmtree(root / "YoYo")
    (root / "Archery/v_Archery_g01_c01.avi").rename(root / "Archery/mine.avi")
    counts, classes, videos, strangers = catalog(root).notes
    assert "this copy has 100 and 13,192" in counts
    assert classes.endswith("missing: YoYo.")
    assert videos.startswith("129 video(s)") and "Archery/v_Archery_g01_c01.avi" in videos
    assert strangers.endswith("fold: Archery/mine.avi.")


def test_hmdb51(shared, tree):
    lists = shared / "benchmarks/hmdb51/testTrainMulti_7030_splits"
    root = tree(
        f"{path.name.removesuffix('_test_split1.txt')}/{line.split()[0]}"
        for path in lists.glob("*1.txt")
        for line in path.read_text().splitlines()
    )
    assert "Set `folds`" in catalog(root).notes[0]
    shutil.copytree(lists, root.parent / lists.name)
    found = catalog(root)
    assert (found.benchmark, found.notes, len(found.classes)) == ("hmdb51", [], 51)
    assert [Counter(fold) for fold in found.folds] == [
        {"train": 3570, "test": 1530, "unused": 1666}
    ] * 3
    assert all(group == "50_FIRST_DATES" for group in found.groups if group.startswith("50_FIRST"))
    assert catalog(root, layout="folders").benchmark is None


def test_olympic_sports(shared, tree):
    data = shared / "benchmarks"
    ids = sorted((data / "olympic/video_Olympic.list").read_text().split())
    root = tree(ids)
    for number, video in enumerate(ids):
        label, name = video.removesuffix(".seq").split("/")
        folder = root / "train_test_split" / ("train" if number % 6 else "test")
        folder.mkdir(parents=True, exist_ok=True)
        with (folder / f"{label}.txt").open("a") as file:
            print(name, file=file)
    found = catalog(
        root,
        attributes=data / "olympic/attributes.csv",
        class_objects=data / "gao_class_objects.json",
    )
    assert (found.benchmark, found.ids, found.notes) == ("olympic", ids, [])
    assert "diving_platform_10m" in found.classes
    assert found.groups == [video.split("/")[1][:11] for video in ids]
    assert on_side(found, 0, "test", ids) == set(ids[::6])
    assert [len(row) for row in found.attributes] == [len(found.attribute_names)] * 16 == [40] * 16
    assert [len(words) for words in found.class_objects] == [5] * 16


@pytest.mark.parametrize(
    ("name", "group", "lists"),
    [("ucf18", "v_Archery_g02", "ucf101"), ("jhmdb21", "50_FIRST_DATES", "hmdb51")],
)
def test_sample_clips_have_groups_but_are_no_benchmark(shared, name, group, lists):
    found = catalog(shared / "clips" / name)
    assert (found.benchmark, found.folds, found.notes) == (None, None, [])
    assert found.groups.count(group) > 1
    listed = catalog(shared / "clips" / name, folds=shared / "benchmarks" / lists)
    assert [set(fold) >= {"train", "test"} for fold in listed.folds] == [True] * 3


def test_lists_of_another_data_set(shared):
    with pytest.raises(ZsarError, match="no train/test list that names these videos"):
        catalog(shared / "clips/ucf18", folds=shared / "benchmarks/hmdb51")
