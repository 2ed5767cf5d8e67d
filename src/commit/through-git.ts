// Mid-merge or mid-rebase, only `git commit` knows the parents, the message and the state to clear.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Exit, Failure } from '../failure.ts';
import { headCommit } from '../git/head.ts';
import { addToSharedIndex } from '../git/index-file.ts';
import { gitEnvironment } from '../git/run.ts';
import { recordAuthorship, recordIntent } from '../guard/enforce.ts';
import type { Judgement } from '../guard/judge.ts';
import { settleCarry } from '../ledger/carries.ts';
import { carryTrailers } from './land.ts';
import { wantsEditor } from './message.ts';
import type { Work } from './request.ts';
import type { Staged } from './stage.ts';

export async function commitThroughGit(
  work: Work,
  { head, differences, shared }: Staged,
  judgement: Judgement,
): Promise<string> {
  const { board, request, scratch } = work;
  const { checkout, me } = board;
  const messageFile = join(scratch, 'message');
  if (request.message) writeFileSync(messageFile, request.message);
  const { sign, author, date, fixup } = request;
  // Git has a message ready, so where no editor can open, that one is taken.
  const editing = wantsEditor(request) && (request.edit || process.stdin.isTTY);
  const flags = [
    editing ? '--edit' : '--no-edit',
    request.all && '--all',
    request.amend && '--amend',
    request.message && `--file=${messageFile}`,
    request.signoff && '--signoff',
    request.noVerify && '--no-verify',
    request.allowEmpty && '--allow-empty',
    request.resetAuthor && '--reset-author',
    sign !== undefined && (sign === false ? '--no-gpg-sign' : `-S${sign === true ? '' : sign}`),
    ...Object.entries({ author, date, fixup }).map(
      ([flag, value]) => value !== undefined && `--${flag}=${value}`,
    ),
    ...[...(request.trailers ?? []), ...carryTrailers(judgement)].map((trailer) => `--trailer=${trailer}`),
  ].filter((flag) => typeof flag === 'string');

  const inCommit = new Set(differences.map(({ path }) => path));
  await addToSharedIndex(
    checkout,
    request.carry.filter((path) => inCommit.has(path) && !shared.has(path)),
  );
  const key = recordIntent(board, judgement, { parent: head }, process.pid);
  const { execa } = await import('execa');
  const env = {
    ...gitEnvironment(checkout),
    MAJORDOMUS_CARRY: request.carry.join('\n'),
    ...(board.signals.name && { MAJORDOMUS_PEER: me.asked }),
  };
  const stdio = [editing ? 'inherit' : 'ignore', editing ? 'inherit' : 2, 'inherit'] as const;
  const { failed } = await execa('git', ['commit', '--quiet', ...flags], {
    cwd: checkout.root,
    env,
    extendEnv: false,
    stdio,
    reject: false,
  });
  settleCarry(checkout, key, { landed: !failed });
  if (failed) throw new Failure(Exit.gitFailed, 'git commit failed');
  const commit = headCommit(checkout);
  recordAuthorship(board, commit);
  return commit;
}
