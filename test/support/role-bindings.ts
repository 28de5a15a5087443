import { DataSource } from 'typeorm';
import { RoleBindings } from '#features/auth';

export const setRoleBindings = (app, bindings) =>
  app.nest
    .get(DataSource)
    .transaction((transaction) => app.nest.get(RoleBindings).replaceAll(transaction, bindings));
