import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { expect } from 'chai';
import { ERROR_CODES } from '../../src/support/error-codes.js';

const ROOT = new URL('../../', import.meta.url);
const DOCS = readdirSync(new URL('docs', ROOT)).map((name) => `docs/${name}`);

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

describe('the docs', () => {
  for (const name of ['README.md', ...DOCS]) {
    it(`${name} links only to files and headings that exist`, () => {
      const page = new URL(name, ROOT);
      expect(relativeLinksIn(page).filter((link) => !resolves(new URL(link, page)))).to.eql([]);
    });
  }

  it('explain every error code', () => {
    const tables = ['commands', 'ssh']
      .map((page) => proseOf(new URL(`docs/${page}.md`, ROOT)))
      .join('');
    expect(ERROR_CODES.filter((code) => !tables.includes(`\`${code}\``))).to.eql([]);
  });

  it('are all listed in the README', () => {
    expect(relativeLinksIn(new URL('README.md', ROOT))).to.include.members(DOCS);
  });
});
