export * from './settings/shutdown-script.js';
