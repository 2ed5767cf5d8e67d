import * as actions from '../actions/context.ts';
import { visit } from '../actions/visit.ts';
import { defineCommand } from './command.ts';
import { showBoard } from './screens/board.ts';

export const context = defineCommand({
  name: 'context',
  operands: '[PATH...]',
  summary: 'Show who is live, what they hold and why',
  examples: [
    ['context', 'The whole board'],
    ['context src', 'Only the holds below src'],
  ],
  options: (parser) => parser.option('full', { type: 'boolean', describe: 'List every path of every peer' }),
  async run(call, { full = false }) {
    const here = await visit(call);
    const view = await actions.context(here, call.operands);
    return { json: view, text: showBoard(here.board, view, { full }) };
  },
});
