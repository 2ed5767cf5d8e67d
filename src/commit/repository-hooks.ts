// The repository's own hooks, run as `git commit` runs them, but blind to everyone else's files.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { surveyPaths } from '../board/holds/survey.ts';
import { standsAgainst } from '../board/verdict.ts';
import { Exit, Failure } from '../failure.ts';
import { type Ident, authorVariables, runHook } from '../git/committing.ts';
import { ABSENT, isFile } from '../git/version.ts';
import { readFileState } from '../git/work-tree.ts';
import { hasOtherHook } from '../install/other-hooks.ts';
import { contentOf } from '../snapshots/store.ts';
import type { Work } from './request.ts';
import type { Staged } from './stage.ts';

export type CommitHook = 'pre-commit' | 'prepare-commit-msg' | 'commit-msg';

export function hasHook({ board, request, settings }: Work, hook: string): boolean {
  const skipped = request.noVerify && (hook === 'pre-commit' || hook === 'commit-msg');
  return !skipped && hasOtherHook(board.checkout, settings, hook);
}

export class RepositoryHooks {
  ranAny = false;
  private readonly work: Work;
  private readonly staged: Staged;
  private readonly variables: () => NodeJS.ProcessEnv;
  private partial: string[] = [];

  constructor(work: Work, staged: Staged, variables: () => NodeJS.ProcessEnv) {
    this.work = work;
    this.staged = staged;
    this.variables = variables;
  }

  run(hook: CommitHook, args: string[] = []): void {
    if (!hasHook(this.work, hook)) return;
    const { checkout } = this.work.board;
    const { index, differences } = this.staged;
    if (!this.ranAny) {
      this.partial = partlyOthers(this.work, this.staged);
      index.hideAllBut(new Set(differences.map(({ path }) => path)));
      index.pin(this.partial);
    }
    this.ranAny = true;
    const pinned = differences.filter(({ path }) => this.partial.includes(path));
    const before = pinned.map(({ path }) => readFileState(checkout, path).content);
    const passed = runHook(checkout, hook, args, {
      ...this.variables(),
      GIT_INDEX_FILE: index.file,
      MAJORDOMUS_JUDGED: index.file,
    });

    pinned.forEach(({ path, head, staged }, at) => {
      // A hook manager's rollback checks the file out again, which would drop the other's lines.
      const [was, now] = [before[at], readFileState(checkout, path).content];
      if (!was || !now || was.equals(now)) return;
      const rolledBack = [head, staged].some(
        (version) => isFile(version) && contentOf(checkout, path, version)?.equals(now),
      );
      if (rolledBack) writeFileSync(join(checkout.root, path), was);
    });
    if (!passed)
      throw new Failure(Exit.gitFailed, `the repository's ${hook} hook failed, so nothing was committed`);
    index.set(pinned.map(({ path, staged }) => [path, staged]));
    index.pin(this.partial);
  }
}

export function hookVariables(author: Ident, editing: boolean): NodeJS.ProcessEnv {
  return { ...authorVariables(author), ...(!editing && { GIT_EDITOR: ':' }) };
}

/** The files that go in only in part, and have someone else's lines on disk. */
function partlyOthers({ board }: Work, { head, differences, mine }: Staged): string[] {
  if (mine) return mine.parts.map(({ state }) => state.path);
  const { checkout, me } = board;
  const partial = differences.filter(
    ({ path, staged }) => staged !== ABSENT && readFileState(checkout, path).version !== staged,
  );
  const states = surveyPaths(board, checkout, head, partial, { view: 'all' });
  return states.filter(({ holds }) => holds.some((hold) => standsAgainst(hold, me))).map(({ path }) => path);
}
