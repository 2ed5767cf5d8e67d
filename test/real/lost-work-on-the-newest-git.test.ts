// What a command discards, and the commands that a denial offers, again on the newest git.
import { delimiter } from 'node:path';
import { tool } from '../support/tools.ts';

process.env.PATH = [tool('git/bin'), process.env.PATH].join(delimiter);
await import('../lost-work/what-git-really-discards.test.ts');
await import('../lost-work/tidying-up.test.ts');
