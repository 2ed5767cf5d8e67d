// The tests of test/collisions/ again. The output of `git merge-tree` has changed between releases.
import { readdirSync } from 'node:fs';
import { useGit } from '../support/branches.ts';
import { tool } from '../support/tools.ts';

useGit(tool('git/bin/git'));
for (const file of readdirSync(new URL('../collisions', import.meta.url)))
  await import(`../collisions/${file}`);
