import assert from 'node:assert/strict';
import { repository } from '../support/sandbox.ts';
import { test } from '../support/test.ts';

test('SSH signatures are those that git makes', () => {
  // An Ed25519 signature of the same bytes is the same, so equal ids mean equal signing.
  const date = '2020-01-01T00:00:00Z';
  const terminal = repository().with({ GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  for (const key of ['usual', 'other']) terminal.sh(`ssh-keygen -q -t ed25519 -N '' -f ../${key}`).exits(0);
  terminal.git('config', 'gpg.format', 'ssh');
  terminal.git('config', 'user.signingKey', terminal.path('../usual'));
  const cases = [
    ['false', '-S', true],
    ['false', '-aS../other', true],
    ['false', '--gpg-sign=../other', true],
    ['true', '', true],
    ['true', '--no-gpg-sign', false],
    ['false', '', false],
  ] as const;
  for (const [setting, flag, signed] of cases) {
    terminal.git('config', 'commit.gpgSign', setting);
    const [ours, gits] = ['majordomus', 'git'].map(
      (program) =>
        terminal
          .sh(
            `${program} commit -q --allow-empty ${flag} -m X && git cat-file commit HEAD && git reset -q HEAD~`,
          )
          .exits(0).stdout,
    );
    assert.equal(ours, gits, flag);
    assert.equal(ours.includes('BEGIN SSH SIGNATURE'), signed, flag);
  }
  terminal.majordomus('commit', '--allow-empty', '-S../missing', '-m', 'X').exits(1);
  assert.equal(terminal.git('log', '--format=%s'), 'Start');
});
