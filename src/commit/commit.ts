// `majordomus commit`: stage privately, judge, run the hooks, judge again, and swap HEAD.
import { type Board, reread } from '../board/board.ts';
import { reportTaking } from '../board/marks.ts';
import { Exit, Failure } from '../failure.ts';
import { identOf } from '../git/committing.ts';
import { headCommit } from '../git/head.ts';
import { commitField, stagedDifferences } from '../git/objects.ts';
import { operationUnderWay } from '../git/operation.ts';
import { allSettings } from '../git/settings.ts';
import { recordRefusal } from '../guard/enforce.ts';
import { withScratch } from '../state/scratch.ts';
import { afterLanding } from './after-landing.ts';
import { authorOf } from './author.ts';
import { judgeStaged, requireSomething } from './checks.ts';
import { land, subjectOf } from './land.ts';
import { composeMessage, requireEditor, wantsEditor } from './message.ts';
import { Queue } from './queue.ts';
import { RepositoryHooks, hookVariables } from './repository-hooks.ts';
import type { CommitRequest, Outcome, Work } from './request.ts';
import { type Staged, onNewHead, stage } from './stage.ts';
import { commitThroughGit } from './through-git.ts';

// Only commits made with plain git can get in the way, and each of them is progress.
const MAX_ATTEMPTS = 50;

export async function commit(board: Board, request: CommitRequest, say: Work['say']): Promise<Outcome> {
  const { checkout } = board;
  return withScratch(checkout, async (scratch) => {
    const work: Work = { board, request, scratch, say, settings: allSettings(checkout) };
    const queue = new Queue(work);
    let outcome: Outcome & { replaced?: string };
    try {
      if (!request.dryRun) await queue.enter();
      outcome = await commitInTurn(work, queue);
    } finally {
      queue.leave();
    }
    if (outcome.refused.length > 0 && !request.dryRun) recordRefusal(work.board, outcome);
    if (outcome.commit && outcome.replaced !== undefined)
      afterLanding(work, outcome.replaced, outcome.commit);
    return outcome;
  });
}

/** The board as it is now. A caller whose lease ran out still finds its own work. */
function refresh(work: Work): void {
  Object.assign(work.board, reread(work.board));
  if (work.board.me.peer && work.request.mine) work.board.me.peer.live = true;
}

async function commitInTurn(work: Work, queue: Queue): Promise<Outcome & { replaced?: string }> {
  const { request } = work;
  const { checkout } = work.board;
  let message: Buffer | undefined;
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    refresh(work);
    const operation = operationUnderWay(checkout);
    if (operation && (request.mine || request.paths.length > 0)) {
      const hint =
        'Stage your part with "git add", then run "majordomus commit" with no paths and no --mine.';
      throw new Failure(
        Exit.nothingToDo,
        `a ${operation} is under way, so a commit must take the whole index`,
        hint,
      );
    }
    let staged: Staged | undefined = stage(work);
    let judgement = await judgeStaged(work, staged, false);
    const outcome = (id: string | null, from: Staged): Outcome => {
      const { stayedOut = [], clashes = [] } = from.mine ?? {};
      const { paths, refused, carried, warned } = judgement;
      return { commit: id, paths, refused, carried, warned, stayedOut, clashes };
    };
    if (judgement.refused.length > 0) return outcome(null, staged);
    if (!operation) requireSomething(work, staged);
    if (request.dryRun) return outcome(null, staged);
    if (operation) {
      queue.leave();
      const id = await commitThroughGit(work, staged, judgement);
      return { ...outcome(id, staged), subject: commitField(checkout, id, '%s') };
    }

    const editing = !message && wantsEditor(request);
    if (editing) requireEditor(work);
    let author = authorOf(work, staged.head);
    const variables = (): NodeJS.ProcessEnv => {
      author = identOf(checkout, 'AUTHOR', author);
      return { ...hookVariables(author, editing), ...queue.variables };
    };
    const hooks = new RepositoryHooks(work, staged, variables);
    hooks.run('pre-commit');
    message ??= await composeMessage(work, staged, hooks, async (edit) => {
      queue.leave();
      await edit();
      await queue.enter();
    });
    let changed = hooks.ranAny || editing;
    if (hooks.ranAny) staged.differences = stagedDifferences(checkout, staged.head, staged.index.file);

    for (; staged && attempt < MAX_ATTEMPTS; attempt++) {
      if (headCommit(checkout) !== staged.head) {
        staged = onNewHead(work, staged);
        changed = true;
        continue;
      }
      if (changed) {
        refresh(work);
        judgement = await judgeStaged(work, staged, new Set(judgement.paths));
        if (judgement.refused.length > 0) return outcome(null, staged);
        requireSomething(work, staged);
      }
      const id = await land(work, { staged, judgement, message, author });
      if (!id) continue;
      reportTaking(work.board, staged.mine?.taken ?? [], { unheldToo: false });
      return { ...outcome(id, staged), subject: subjectOf(message), replaced: staged.head };
    }
  }
  throw new Failure(
    Exit.gitFailed,
    `HEAD moved ${MAX_ATTEMPTS} times while committing`,
    'Run the command again.',
  );
}
