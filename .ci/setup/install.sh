from_conda pre-commit pre-commit
from_npm hook-managers husky@9.1.7 lefthook@2 simple-git-hooks@2 pnpm@10
from_conda git git
