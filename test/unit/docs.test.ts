import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { createProgram } from '../../src/cli/program.js';
import { ERROR_CODES } from '../../src/support/error-codes.js';

const ROOT = new URL('../../', import.meta.url);
const DOCS = readdirSync(new URL('docs', ROOT), { recursive: true, encoding: 'utf8' })
  .filter((name) => name.endsWith('.md'))
  .map((name) => `docs/${name}`);

const proseOf = (page: URL) => readFileSync(page, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

function relativeLinksIn(page: URL): string[] {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, '');
  const targets = [...prose.matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets.filter((target) => !/^[a-z]+:/.test(target));
}

/** As GitHub makes them from headings. */
function anchorsIn(page: URL): string[] {
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(
    ([, heading]) =>
      `#${heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-')}`,
  );
}

const resolves = (url: URL) => existsSync(url) && (!url.hash || anchorsIn(url).includes(url.hash));

/** Each mention of a page, with its anchor if it has one, in the files of a folder. */
function pagesNamedIn(folder: string): string[] {
  return readdirSync(new URL(folder, ROOT), { recursive: true, encoding: 'utf8' })
    .filter((name) => /\.(ts|ps1|ya?ml)$|Dockerfile$/.test(name))
    .map((name) => readFileSync(new URL(`${folder}/${name}`, ROOT), 'utf8'))
    .flatMap((text) => text.match(/\bdocs\/[\w/-]+\.md(#[\w-]+)?/g) ?? []);
}

describe('the docs', () => {
  for (const name of ['README.md', 'CHANGELOG.md', ...DOCS]) {
    it(`${name} links only to files and headings that exist`, () => {
      const page = new URL(name, ROOT);
      expect(relativeLinksIn(page).filter((link) => !resolves(new URL(link, page)))).to.eql([]);
    });
  }

  it('have each page and heading that the code names', () => {
    const named = ['src', 'scripts', 'deploy', 'test', 'tools'].flatMap(pagesNamedIn);
    expect(named).to.include('docs/errors.md');
    expect(named.filter((page) => !resolves(new URL(page, ROOT)))).to.eql([]);
  });

  it('list each flag of --help, and no other', () => {
    const program = createProgram(() => undefined);
    const flags = [program, ...program.commands]
      .flatMap(({ options }) => options.map(({ long }) => long))
      .filter((flag) => flag !== '--version');
    const page = proseOf(new URL('docs/commands.md', ROOT));
    const cells = page.match(/^\| `-[^|]*/gm) ?? [];
    expect(cells.join().match(/--[\w-]+/g)).to.have.members([...new Set(flags)]);
  });

  it('give each error code one row with a remedy, and list no other code', () => {
    const page = proseOf(new URL('docs/errors.md', ROOT));
    const rows = [...page.matchAll(/^\| (`[^|]*)\| *\S[^|]*\|$/gm)];
    const listed = rows.flatMap(([, codes]) => codes.match(/[\w-]+/g) ?? []);
    expect(listed.sort()).to.eql([...ERROR_CODES].sort());
  });

  it('are all listed in the README', () => {
    expect(relativeLinksIn(new URL('README.md', ROOT))).to.include.members(DOCS);
  });
});
