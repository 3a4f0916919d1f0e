from workbench.core.diagnosis import diagnose as core
from workbench.core.report.diagnosis.cautions import WordedDiagnosis


def diagnose(*arguments, **options):
    return WordedDiagnosis.of(core.diagnose(*arguments, **options))
