from_conda git git
from_conda actionlint actionlint shellcheck
