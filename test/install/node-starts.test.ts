import { testNodeStarts } from '../support/node-starts.ts';
import { sandbox } from '../support/sandbox.ts';

testNodeStarts(sandbox);
