import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

/** A folder may import only from the rows below its own, apart from types. */
const LAYERS = [
  ['commands'],
  ['cli'],
  ['report', 'notify', 'history', 'hooks'],
  ['rollout'],
  ['fleet'],
  ['state'],
  ['results'],
  ['plan'],
  ['proxy'],
  ['inventory'],
  ['windows'],
  ['kubernetes'],
  ['ssh'],
  ['support'],
];
const ROLLOUT_LAYERS = [['turn'], ['gates'], ['preflight']];

function forbidImportsFromAbove(parent, layers, outside = []) {
  return layers.flatMap((row, index) =>
    row.map((folder) => {
      const above = [...outside, ...layers.slice(0, index + 1).flat()].filter(
        (each) => each !== folder,
      );
      const pattern = {
        regex: `^(\\.\\./)+(${above.join('|')})/`,
        allowTypeImports: true,
        message: `${parent}/${folder} comes below that folder: see docs/dev/architecture.md.`,
      };
      return {
        files: [`${parent}/${folder}/**/*.ts`],
        rules: { '@typescript-eslint/no-restricted-imports': ['error', { patterns: [pattern] }] },
      };
    }),
  );
}

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  {
    files: ['**/*.js'],
    languageOptions: { globals: { process: 'readonly' } },
  },
  {
    files: ['src/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/switch-exhaustiveness-check': [
        'error',
        { considerDefaultExhaustiveForUnions: true },
      ],
      curly: ['error', 'multi-line'],
      'no-console': 'error',
      'no-duplicate-imports': 'error',
      'no-restricted-syntax': [
        'error',
        {
          selector: "ImportDeclaration[source.value=/^zod/] > ImportSpecifier[imported.name='z']",
          message: 'Use `import * as z`, which lets the bundler leave out what is unused.',
        },
      ],
    },
  },
  {
    files: ['src/**/*.ts'],
    ignores: ['src/cli/**', 'src/report/**'],
    rules: { 'no-restricted-imports': ['error', 'commander', 'chalk', 'ora'] },
  },
  ...forbidImportsFromAbove('src', LAYERS),
  ...forbidImportsFromAbove('src/rollout', ROLLOUT_LAYERS, LAYERS.slice(0, 3).flat()),
  {
    files: ['test/**/*.ts', 'tools/**/*.ts'],
    extends: [tseslint.configs.recommended],
  },
);
