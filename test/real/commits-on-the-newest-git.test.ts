// Tests of test/guard/ again. Which hooks git runs, and with what input, has changed between releases.
import { delimiter, dirname } from 'node:path';
import { tool } from '../support/tools.ts';

process.env.PATH = dirname(tool('git/bin/git')) + delimiter + process.env.PATH;
for (const name of ['going-around-the-hook', 'bringing-in-committed-work', 'same-as-git-commit'])
  await import(`../guard/${name}.test.ts`);
