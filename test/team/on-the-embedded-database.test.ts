import './suite/index.ts';
