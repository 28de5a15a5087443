export { IncidentKind } from './incident-kind.js';
export { IncidentsModule } from './incidents.module.js';
export { IncidentLog } from './storage/incident-log.js';
export { IncidentUpkeep } from './storage/incident-upkeep.js';
export { OomKills } from './storage/oom-kills.js';
