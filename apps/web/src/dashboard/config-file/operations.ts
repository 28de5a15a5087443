import { graphql } from '../api/graphql.js';

export const ReadConfigFile = graphql(`
  query ReadConfigFile {
    configFile {
      path
      appliedAt
      upToDate
      problems {
        line
        field
        message
      }
    }
  }
`);

export const ExportConfigFile = graphql(`
  query ExportConfigFile {
    configFileExport
  }
`);
