// A commit's message, from the flags through the hooks and the editor, as `git commit` makes it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { Exit, Failure } from '../failure.ts';
import {
  addTrailers,
  editorCommand,
  identOf,
  rawMessageOf,
  resolveCommit,
  stripSpace,
} from '../git/committing.ts';
import { commitField } from '../git/objects.ts';
import { gitEnvironment } from '../git/run.ts';
import { expandPath, settingOf } from '../git/settings.ts';
import { ABSENT, type Difference } from '../git/version.ts';
import { printable } from '../text/printable.ts';
import { type RepositoryHooks, hasHook } from './repository-hooks.ts';
import type { CommitRequest, Work } from './request.ts';

const SCISSORS = '------------------------ >8 ------------------------';

export function wantsEditor({ edit, message, fixup }: CommitRequest): boolean {
  return edit ?? (message === undefined && fixup === undefined);
}

/** Exits 2 where an editor would only hang, as in an agent's shell. */
export function requireEditor({ board, settings }: Work): string {
  const { GIT_EDITOR, VISUAL, EDITOR } = process.env;
  const chosen = GIT_EDITOR || VISUAL || EDITOR || settingOf(settings, 'core.editor');
  const editor = (chosen || process.stdin.isTTY) && editorCommand(board.checkout);
  if (editor) return editor;
  throw new Failure(
    Exit.usage,
    'there is no message, and no terminal for an editor',
    'Give one with -m MESSAGE or -F FILE.',
  );
}

/** `outsideQueue` runs the editor while others may commit. */
export async function composeMessage(
  work: Work,
  { head, differences }: { head: string; differences: readonly Difference[] },
  hooks: RepositoryHooks,
  outsideQueue: (wait: () => Promise<void>) => Promise<void>,
): Promise<Buffer> {
  const { board, request, settings, scratch } = work;
  const { checkout } = board;
  const editing = wantsEditor(request);
  const configured = settingOf(settings, 'commit.cleanup') ?? 'default';
  const cleanup = configured === 'default' ? (editing ? 'strip' : 'whitespace') : configured;
  const { text, source } = firstDraft(work, head);
  const comment = commentMark(work, text);
  const tidy = (message: Buffer, comments?: string): Buffer =>
    cleanup === 'verbatim' ? message : stripSpace(checkout, message, { comments });

  let message = source[0] === 'template' ? text : tidy(text);
  if (request.signoff) {
    const { name, email } = identOf(checkout, 'COMMITTER');
    message = addTrailers(
      checkout,
      message.length > 0 ? message : Buffer.from('\n'),
      [`Signed-off-by: ${name} <${email}>`],
      { own: true },
    );
  }
  message = addTrailers(checkout, message, request.trailers ?? []);
  const reworked = editing || hasHook(work, 'prepare-commit-msg') || hasHook(work, 'commit-msg');
  if (reworked) {
    const file = join(scratch, 'COMMIT_EDITMSG');
    const guide = editing ? guidance(differences, comment, cleanup) : '';
    writeFileSync(file, Buffer.concat([message, Buffer.from(guide)]));
    hooks.run('prepare-commit-msg', [file, ...source]);
    if (editing) await outsideQueue(() => openEditor(work, file));
    hooks.run('commit-msg', [file]);
    message = readFileSync(file);
    const cut = editing ? message.indexOf(`${comment} ${SCISSORS}\n`) : -1;
    if (cut >= 0) message = message.subarray(0, cut);
  }
  if (reworked || cleanup === 'strip') message = tidy(message, cleanup === 'strip' ? comment : undefined);

  const untouched =
    source[0] === 'template' && message.equals(tidy(text, cleanup === 'strip' ? comment : undefined));
  if (
    untouched ||
    message
      .toString()
      .replace(/^Signed-off-by: .*$/gm, '')
      .trim() === ''
  ) {
    throw new Failure(
      Exit.gitFailed,
      `the message ${untouched ? 'was not edited' : 'is empty'}, so nothing was committed`,
    );
  }
  return message;
}

/** `source` is what `prepare-commit-msg` is told. */
function firstDraft(
  { board: { checkout }, request, settings }: Work,
  head: string,
): { text: Buffer; source: string[] } {
  const { message, fixup, amend } = request;
  if (fixup !== undefined) {
    const target = resolveCommit(checkout, fixup);
    if (!target) throw new Failure(Exit.usage, `--fixup: there is no commit "${fixup}"`);
    const subject = Buffer.from(`fixup! ${commitField(checkout, target, '%s')}\n\n`);
    return { text: Buffer.concat(message ? [subject, message] : [subject]), source: ['message'] };
  }
  if (message) return { text: message, source: ['message'] };
  if (amend) return { text: rawMessageOf(checkout, head), source: ['commit', 'HEAD'] };
  const template = settingOf(settings, 'commit.template');
  if (!template) return { text: Buffer.alloc(0), source: [] };
  return { text: readFileSync(resolve(checkout.root, expandPath(checkout, template))), source: ['template'] };
}

function commentMark({ settings }: Work, text: Buffer): string {
  const mark = settingOf(settings, 'core.commentstring') ?? settingOf(settings, 'core.commentchar') ?? '#';
  return mark === 'auto'
    ? ('#;@!$%^&|:'.split('').find((char) => !`\n${text}`.includes(`\n${char}`)) ?? '#')
    : mark;
}

function guidance(differences: readonly Difference[], comment: string, cleanup: string): string {
  const kindOf = ({ head, staged }: Difference): string =>
    head === ABSENT ? 'new file:' : staged === ABSENT ? 'deleted: ' : 'modified:';
  const lines = [
    cleanup === 'strip'
      ? `Write the commit message. Lines that start with '${comment}' are left out.`
      : SCISSORS,
    'An empty message aborts the commit. Changes to be committed:',
    ...differences.map((difference) => `  ${kindOf(difference)}  ${printable(difference.path)}`),
  ];
  return `\n${lines.map((line) => `${comment} ${line}\n`).join('')}`;
}

async function openEditor(work: Work, file: string): Promise<void> {
  const { checkout } = work.board;
  const editor = requireEditor(work);
  const { execa } = await import('execa');
  // The editor's output goes to the terminal, and never into a `--json` document.
  const stdio = ['inherit', process.stdout.isTTY ? 'inherit' : 2, 'inherit'] as const;
  const options = {
    cwd: checkout.root,
    env: gitEnvironment(checkout),
    extendEnv: false,
    stdio,
    reject: false,
  };
  const { failed } = await execa('sh', ['-c', `${editor} "$@"`, editor, file], options);
  if (failed) throw new Failure(Exit.gitFailed, `the editor (${editor}) failed, so nothing was committed`);
}
