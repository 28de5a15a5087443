export { AlertingModule } from './alerting.module.js';
export { AlertUpkeep } from './alerts/alert-upkeep.js';
