"""The sample tables, each with its outcome and the names and units of its columns."""

from dataclasses import dataclass
from pathlib import Path

from workbench.core.data.schema import ColumnSettings, Schema
from workbench.core.learning.settings import FBCSettings, Settings
from workbench.ui.style.resources import resource


@dataclass(frozen=True)
class Sample:
    title: str
    file: str
    about: str
    size: str
    schema: Schema
    settings: Settings | None = None

    @property
    def path(self) -> Path:
        return resource("samples", self.file)


def _named(title: str = "", unit: str = "", *order: str) -> ColumnSettings:
    return ColumnSettings(title=title, unit=unit, order=order)


_HYPERTENSION = {
    "age_years": _named("Age", "years"),
    "sex": _named("Sex"),
    "ethnicity": _named("Ethnicity"),
    "education": _named("Education"),
    "marital_status": _named("Marital status"),
    "household_size": _named("Household size", "people"),
    "income_to_poverty_ratio": _named("Income to poverty ratio"),
    "health_insurance": _named("Health insurance"),
    "bmi": _named("BMI", "kg/m²"),
    "waist_cm": _named("Waist", "cm"),
    "ever_smoked": _named("Ever smoked"),
    "smoked_last_5_days": _named("Smoked in the last 5 days"),
    "alcohol_g_per_day": _named("Alcohol", "g/day"),
    "energy_kcal_per_day": _named("Energy intake", "kcal/day"),
    "sugar_g_per_day": _named("Sugar", "g/day"),
    "fibre_g_per_day": _named("Fibre", "g/day"),
    "diet_quality": _named("Diet quality", "", "poor", "fair", "good", "very good", "excellent"),
    "milk": _named("Milk", "", "never", "rarely", "sometimes", "often"),
    "adds_salt": _named("Adds salt", "", "rarely", "occasionally", "very often"),
    "meals_out_per_week": _named("Meals out", "a week"),
    "vigorous_work": _named("Vigorous work"),
    "walks_or_cycles": _named("Walks or cycles"),
    "vigorous_exercise": _named("Vigorous exercise"),
    "moderate_exercise": _named("Moderate exercise"),
    "sitting_minutes_per_day": _named("Sitting", "min/day"),
    "sleep_hours": _named("Sleep", "hours"),
    "snoring": _named("Snoring", "", "never", "rarely", "occasionally", "frequently"),
    "diabetes": _named("Diabetes", "", "no", "borderline", "yes"),
    "hba1c_percent": _named("HbA1c", "%"),
    "total_cholesterol_mg_dl": _named("Total cholesterol", "mg/dL"),
    "hdl_mg_dl": _named("HDL cholesterol", "mg/dL"),
    "general_health": _named("General health", "", "poor", "fair", "good", "very good", "excellent"),
    "hypertension": _named("Hypertension"),
}
_HEART = {
    "age": _named(unit="years"),
    "resting systolic pressure": _named(unit="mmHg"),
    "cholesterol": _named(unit="mg/dL"),
    "highest heart rate": _named(unit="/min"),
    "ST slope": _named("", "", "upsloping", "flat", "downsloping"),
}

SAMPLES = (
    Sample(
        "Hypertension",
        "hypertension.csv",
        "Risk factors from a US health survey",
        "4,996 adults · 32 findings",
        Schema(target="hypertension", columns=_HYPERTENSION),
    ),
    Sample(
        "Heart disease",
        "heart-disease.csv",
        "Symptoms and tests before angiography",
        "303 patients · 13 findings",
        Schema(target="coronary narrowing", columns=_HEART, min_patients=1),
    ),
    Sample(
        "Thyroid function",
        "thyroid.csv",
        "Blood tests, with three outcomes",
        "215 patients · 5 findings",
        Schema(target="thyroid function", columns={"T3 resin uptake": _named(unit="%")}),
    ),
    Sample(
        "Breast cytology",
        "breast-cancer.csv",
        "Cell nuclei in needle aspirates",
        "569 masses · 30 findings",
        Schema(target="diagnosis"),
    ),
    Sample(
        "FBC example",
        "fbc-example.csv",
        "A teaching table for CPT-trees",
        "1,000 cases · 3 findings",
        Schema(target="C"),
        FBCSettings(),
    ),
)
