import type { Command, CommandGroup } from './command.ts';

/** In the order of `--help`. */
export const COMMANDS: (Command | CommandGroup)[] = [
  // Installation

  // The board

  // Other machines

  // CI

  // Servers
];
