// CommonJS, so that wrap-ansi is loaded at its first use: its Unicode tables would slow every start.
export = (text: string, columns: number): string[] => {
  const { default: wrapAnsi } = module.require('wrap-ansi') as typeof import('wrap-ansi');
  return wrapAnsi(text, columns, { hard: true }).split('\n');
};
