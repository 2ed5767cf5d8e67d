import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter } from 'node:path';
import { startClaude } from '../support/clients/claude.ts';
import { Agent, guarded } from '../support/peers.ts';
import { repository, sandbox, until } from '../support/sandbox.ts';
import { test } from '../support/test.ts';
import { tool } from '../support/tools.ts';

const lastLine = (text: string) => text.trimEnd().split('\n').at(-1)!;

test("a real session cannot reset another's work, and rescues its own after a person does", async () => {
  const person = guarded({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
  const [first, second] = [await startClaude(person), await startClaude(person)];
  await first.bash('echo first > a.txt');
  await second.bash('echo second > b.txt');
  const denial = await second.bash('git reset --hard');
  assert.ok(denial.isError && denial.text.includes(first.name), denial.text);
  assert.equal((await second.bash(lastLine(denial.text))).isError, false);
  assert.deepEqual([person.read('a.txt'), person.read('b.txt')], ['first\n', 'b\n']);

  person.git('reset', '--hard');
  await first.bash('true');
  await first.bash(/majordomus rescue .*/.exec(first.context.at(-1)!)![0]);
  assert.equal(person.read('a.txt'), 'first\n');
});

test("an edit that the pre-commit framework's rollback wipes is reported and brought back", async () => {
  const wait = 'touch ../hidden; until [ -e ../go ]; do sleep 0.1; done';
  const hook = `{id: slow, name: slow, language: system, entry: "sh -c '${wait}'"}`;
  const place = sandbox();
  const person = repository(
    {
      'a.txt': 'one\ntwo\nthree\n',
      '.pre-commit-config.yaml': `repos:\n- repo: local\n  hooks:\n  - ${hook}\n`,
    },
    place.with({ PATH: [place.env.PATH, tool('pre-commit/bin')].join(delimiter) }),
  );
  person.sh('pre-commit install && majordomus init').exits(0);
  const a = new Agent(person, 'aaaa');
  a.edit('a.txt', 'one', 'first');
  person.sh('echo mine > b.txt && git add b.txt').exits(0);

  const commit = person.start('git', ['commit', '-m', 'Mine']);
  await until(() => existsSync(person.path('../hidden')));
  a.edit('a.txt', 'three', 'third');
  person.write('../go', '');
  await commit.done;
  assert.equal(person.read('a.txt'), 'first\ntwo\nthree\n');
  const told = a.hook('UserPromptSubmit', { prompt: 'Go on' }).additionalContext;
  a.bash(`${lastLine(told)} --merge`).exits(0);
  assert.equal(person.read('a.txt'), 'first\ntwo\nthird\n');
});
