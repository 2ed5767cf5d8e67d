from_npm hook-managers --ignore-scripts husky@9.1.7 lefthook@2.3.3 simple-git-hooks@2.14.0 pnpm@10.34.11
from_conda pre-commit pre-commit
from_conda git git
