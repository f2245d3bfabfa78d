"""A model of real text is as good as it was."""

import chiasm

# This test scored 35.6 when the floor was set. Other seeds and BLAS kernels gave 35.2 to 35.7.
BLEU_FLOOR = 34.8


def test_the_default_preset_holds_its_bleu_on_multi30k(shared, write, tmp_path):
    def lines(name):
        return (shared / "data/multi30k/raw" / name).read_text("utf-8").splitlines()

    def first(part, count):
        names = f"{part}.de", f"{part}.en"
        return tuple(write(name, "\n".join(lines(name)[:count])) for name in names)

    chiasm.train(*first("train", 5000), tmp_path / "model", dev=first("dev", 300))
    translations = list(chiasm.load(tmp_path / "model").translate_all(lines("test.de")))
    assert {"ClassModel", "NeuralBackward", "NeuralInverse"} <= translations[0].features.keys()
    # The score is of the text that the user gets, so casing and spacing count.
    assert chiasm.evaluate([t.text for t in translations], [lines("test.en")]).bleu >= BLEU_FLOOR
