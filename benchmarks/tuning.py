"""Time the sweeps and the risk factors, once warm.

    python -m benchmarks.tuning

The target is 10 s for the whole δ sweep on sick.arff, without calibration.
"""

from functools import partial

from benchmarks.papers.runs import cohort_of
from benchmarks.sampled import DATA, fastest
from workbench.core.evaluation.fitting.runner import Plan
from workbench.core.evaluation.risk.factors import risk_factors
from workbench.core.evaluation.tuning.ranges import make_range
from workbench.core.evaluation.tuning.sweeps import run_sweep
from workbench.core.learning.settings import CCBNSettings, FBCSettings

CCBN, FBC = CCBNSettings(calibrate=False), FBCSettings(calibrate=False)
SWEEPS = {
    "δ sweep": ("delta", CCBN),
    "δ sweep, calibrated": ("delta", CCBNSettings()),
    "beam width by look-ahead": ("search", CCBN),
    "FBC's threshold scale": ("scale", FBC),
}


def main():
    plan = Plan()
    for name in ("paper/sick.arff", "hypertension.csv"):
        cohort = cohort_of(DATA / name)
        jobs = {
            title: partial(run_sweep, cohort, make_range(kind, settings, len(cohort), plan.folds), plan)
            for title, (kind, settings) in SWEEPS.items()
        }
        jobs |= {f"risk factors, {each.title}": partial(risk_factors, cohort, each) for each in (CCBN, FBC)}
        for title, job in jobs.items():
            print(f"{name}: {title}: {fastest(job, 2)[0]:.1f} s", flush=True)


if __name__ == "__main__":
    main()
