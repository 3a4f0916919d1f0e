import pytest

from workbench import DiagnosticNetwork


@pytest.fixture
def chest():
    """Two diseases, a hidden cause of fever, and three findings."""
    network = DiagnosticNetwork()
    for name, role in (("flu", "target"), ("pneumonia", "target"), ("inflammation", "hidden")):
        network = network.with_node(name, role=role)
    network = network.with_node("fever").with_node("cough").with_node("xray", ["shadow", "unclear", "clear"])
    return (
        network.with_table("flu", [0.1, 0.9])
        .with_arc("flu", "pneumonia")
        .with_table("pneumonia", [[0.3, 0.7], [0.02, 0.98]])
        .with_noisy_or("inflammation", {"flu": 0.8, "pneumonia": 0.9}, leak=0.05)
        .with_noisy_or("cough", {"flu": 0.6, "pneumonia": 0.85}, leak=0.1)
        .with_arc("inflammation", "fever")
        .with_table("fever", [[0.85, 0.15], [0.05, 0.95]])
        .with_arc("pneumonia", "xray")
        .with_table("xray", [[0.8, 0.15, 0.05], [0.03, 0.07, 0.9]])
    )
