import { pathToFileURL } from 'node:url';
import { runDeclaredTests } from './support/test.ts';

await import(pathToFileURL(process.argv[2]).href);
runDeclaredTests();
