from dataclasses import replace

from tests.support.clinic import flu_model
from workbench.core.formats.networks.exchange import export_model
from workbench.core.model.pooling import Pooling


def test_an_export_leaves_nothing_of_an_earlier_one_and_touches_no_other_file(tmp_path):
    def export(count):
        model = flu_model()
        pooling = Pooling(weights=(1 / count,) * count, rule="evidence" if count > 1 else "mixture")
        export_model(replace(model, members=model.members * count, pooling=pooling), tmp_path / "m.bif")
        return {path.name for path in tmp_path.iterdir()} - {"m.member-7.bif"}

    (tmp_path / "m.member-7.bif").write_text("somebody's own")
    assert export(1) == {"m.bif"}
    assert export(3) == {"m.member-1.bif", "m.member-2.bif", "m.member-3.bif"}
    assert export(2) == {"m.member-1.bif", "m.member-2.bif"}
    assert export(1) == {"m.bif"} and (tmp_path / "m.member-7.bif").exists()
