//! The ways to register a route with Express, and what only looks like one.

use expect_test::expect;

use super::check;
use crate::harness::Sandbox;

#[test]
fn handlers_are_local_imported_wrapped_or_methods() {
    check(
        "//- src/app.ts
import express from 'express';
import { create as add } from './users';
import * as users from './users';
import remove from './remove';
import { Orders } from './orders';
const app = express(), orders = new Orders();
function health() {}
const guard = (handler) => handler;
app.get('/health', health);
app.post('/users', add);
app.get('/users', guard(users.list));
app.delete('/users/:id', remove);
app.get('/orders', orders.list.bind(orders));
app.all(['/ping', '/alive'], health);
//- src/users.ts
export function create() {}
export const list = () => {};
//- src/remove.ts
export default function remove() {}
//- src/orders.ts
export class Orders { list() {} }
//- src/other.ts
export function create() {}
",
        &["health", "users.ts:create", "other.ts:create", "users.ts:list", "remove", "Orders.list"],
        expect![[r#"
            health:
            - GET /health at src/app.ts:9 handler=health [syntactic_route_registration]
            - ALL /ping at src/app.ts:14 handler=health [syntactic_route_registration]
            - ALL /alive at src/app.ts:14 handler=health [syntactic_route_registration]
            users.ts:create:
            - POST /users at src/app.ts:10 handler=create [syntactic_route_registration]
            other.ts:create:
            users.ts:list:
            - GET /users at src/app.ts:11 handler=list [syntactic_route_registration]
            remove:
            - DELETE /users/:id at src/app.ts:12 handler=remove [syntactic_route_registration]
            Orders.list:
            - GET /orders at src/app.ts:13 handler=list [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn middleware_is_told_from_the_handler() {
    check(
        "//- app.js
const app = require('express')();
function auth() {}
function validate(schema) {}
function create() {}
const checks = [auth, validate('user')];
app.post('/a', auth, create);
app.post('/b', [auth, validate('b')], create);
app.post('/c', ...checks, create);
app.post('/d', [auth, create]);
app.post('/e', validate(create), errors.errorHandler);
",
        &["auth", "validate", "create"],
        expect![[r#"
            auth:
            - POST /a at app.js:6 handler=create middleware=auth [syntactic_route_registration]
            - POST /b at app.js:7 handler=create middleware=auth [syntactic_route_registration]
            - POST /c at app.js:8 handler=create middleware=auth [syntactic_route_registration]
            - POST /d at app.js:9 handler=create middleware=auth [syntactic_route_registration]
            validate:
            - POST /b at app.js:7 handler=create middleware=validate [syntactic_route_registration]
            - POST /c at app.js:8 handler=create middleware=validate [syntactic_route_registration]
            - POST /e at app.js:10 handler=create middleware=validate [syntactic_route_registration]
            create:
            - POST /a at app.js:6 handler=create [syntactic_route_registration]
            - POST /b at app.js:7 handler=create [syntactic_route_registration]
            - POST /c at app.js:8 handler=create [syntactic_route_registration]
            - POST /d at app.js:9 handler=create [syntactic_route_registration]
            - POST /e at app.js:10 handler=create [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn an_inline_handler_goes_by_its_route() {
    check(
        "//- app.js
import express from 'express';
const app = express(), api = express.Router();
function save() {}
api.post('/notes', (req, res) => {
  save();
});
api.get('/notes', function listNotes(req, res) {});
app.use('/api', api);
fetch('/api/notes', { method: 'POST' });
",
        &["POST /api/notes", "POST /notes", "listNotes", "save"],
        expect![[r#"
            POST /api/notes:
            - POST /api/notes at app.js:4 handler=(inline) [syntactic_route_registration]
            - POST /api/notes at app.js:9 [exact_relative_fetch_match]
            POST /notes:
            - POST /api/notes at app.js:4 handler=(inline) [syntactic_route_registration]
            - POST /api/notes at app.js:9 [exact_relative_fetch_match]
            listNotes:
            - GET /api/notes at app.js:7 handler=listNotes [syntactic_route_registration]
            save:
            - POST /api/notes at app.js:4 handler=(inline) [syntactic_route_registration, called_by_inline_handler]
            - POST /api/notes at app.js:9 [exact_relative_fetch_match]
        "#]],
    );
}

#[test]
fn prefixes_nest_across_modules() {
    check(
        "//- src/app.ts
import express from 'express';
import api from './api';
import { BASE } from './paths';
const app = express();
app.use(express.json());
app.use(`${BASE}/v1`, logger, api);
app.use('/legacy/', api);
//- src/paths.ts
export const BASE = '/api';
//- src/api/index.ts
import { Router } from 'express';
import { users } from './routers';
export default Router().use('/users', users);
//- src/api/routers.ts
export { router as users } from './users';
//- src/api/users.ts
import { Router } from 'express';
export const router = Router();
function list() {}
function show() {}
function update() {}
router.get('/', list);
router
  .route('/:id')
  .get(show)
  .put(update);
",
        &["list", "show", "update"],
        expect![[r#"
            list:
            - GET /api/v1/users at src/api/users.ts:6 handler=list [syntactic_route_registration]
            - GET /legacy/users at src/api/users.ts:6 handler=list [syntactic_route_registration]
            show:
            - GET /api/v1/users/:id at src/api/users.ts:9 handler=show [syntactic_route_registration]
            - GET /legacy/users/:id at src/api/users.ts:9 handler=show [syntactic_route_registration]
            update:
            - PUT /api/v1/users/:id at src/api/users.ts:10 handler=update [syntactic_route_registration]
            - PUT /legacy/users/:id at src/api/users.ts:10 handler=update [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn commonjs_routers_factories_and_tables_are_followed() {
    check(
        "//- app.js
var express = require('express');
var users = require('./routes/users');
var app = module.exports = express();
app.use('/users', users);
app.use('/books', require('./routes/books')());
require('./routes/status')(app);
app.use('/v1', require('./routes'));
//- routes/users.js
const router = require('../make').router();
const controller = require('../controller');
const { update } = controller;
router.get('/:id', controller.show);
router.put('/:id', update);
module.exports = router;
//- routes/books.js
const { Router } = require('express');
module.exports = function () {
  const router = Router();
  router.get('/', require('../controller').books);
  return router;
};
//- routes/status.js
const { status } = require('../controller');
module.exports = (target) => target.get('/status', status);
//- routes/index.js
const router = require('express').Router();
const table = [{ path: '/people', route: require('./users') }, { path: '/titles', route: require('./books')() }];
table.forEach((entry) => router.use(entry.path, entry.route));
module.exports = router;
//- make.js
const express = require('express');
module.exports = { router: function () { return express.Router(); } };
//- controller.js
exports.show = function () {};
exports.update = wrap(async () => {});
exports.books = () => {};
exports.status = () => {};
",
        &["show", "controller.js:update", "books", "status"],
        expect![[r#"
            show:
            - GET /users/:id at routes/users.js:4 handler=show [syntactic_route_registration]
            - GET /v1/people/:id at routes/users.js:4 handler=show [syntactic_route_registration]
            controller.js:update:
            - PUT /users/:id at routes/users.js:5 handler=update [syntactic_route_registration]
            - PUT /v1/people/:id at routes/users.js:5 handler=update [syntactic_route_registration]
            books:
            - GET /books at routes/books.js:4 handler=books [syntactic_route_registration]
            - GET /v1/titles at routes/books.js:4 handler=books [syntactic_route_registration]
            status:
            - GET /status at routes/status.js:2 handler=status [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn a_class_holds_its_router() {
    check(
        "//- users.ts
import { Router } from 'express';
export class Users {
  private path = '/users';
  public router: Router;
  constructor() {
    this.router = Router();
    this.router.get(`${this.path}/:id`, this.show);
  }
  show = () => {};
}
//- app.ts
import express from 'express';
import { Users } from './users';
express().use('/api', new Users().router);
",
        &["show"],
        expect![[r#"
            show:
            - GET /api/users/:id at users.ts:7 handler=show [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn doubt_is_labelled() {
    check(
        "//- app.ts
import express, { Express } from 'express';
const app = express(), loose = express.Router(), hidden = express.Router();
function first() {}
function second() {}
function third() {}
app.get('/twice/:id', first);
app.get('/twice/:key', second);
app.post('/twice/:id', first);
loose.get('/loose', third);
hidden.get('/hidden', third);
app.use(process.env.BASE_PATH, hidden);
export function typed(target: Express) { target.get('/typed', third); }
export function untyped(app) { app.get('/untyped', third); }
class Store { fourth() {} }
export const wire = (store) => app.get('/guessed', store.fourth);
fetch('/hidden');
",
        &["first", "second", "third", "fourth"],
        expect![[r#"
            first:
            - GET /twice/:id at app.ts:6 handler=first [syntactic_route_registration, ambiguous_duplicate_signature]
            - POST /twice/:id at app.ts:8 handler=first [syntactic_route_registration]
            second:
            - GET /twice/:key at app.ts:7 handler=second [syntactic_route_registration, ambiguous_duplicate_signature]
            third:
            - GET /loose at app.ts:9 handler=third [syntactic_route_registration, unmounted_router]
            - GET {?}/hidden at app.ts:10 handler=third [syntactic_route_registration]
            - GET /typed at app.ts:12 handler=third [syntactic_route_registration]
            - GET /untyped at app.ts:13 handler=third [probable_route_registration]
            - GET {?}/hidden at app.ts:16 [pattern_relative_fetch_match] as /hidden
            fourth:
            - GET /guessed at app.ts:15 handler=fourth [syntactic_route_registration, guessed_handler]
        "#]],
    );
}

#[test]
fn what_only_looks_like_a_route_is_none() {
    check(
        "//- app.js
import express from 'express';
import axios from 'axios';
import { store } from './store';
const app = express(), cache = new Map(), router = { get() {} };
export function handle() {}
// app.get('/comment', handle);
const text = \"app.get('/string', handle)\";
cache.get('/cache', handle);
router.get('/object', handle);
axios.get('/axios', handle);
store.get('/store', handle);
app.set('/setting', handle);
function shadow(handle) { app.get('/parameter', handle); }
{ const app = new Map(); app.get('/shadowed', handle); }
//- store.js
export const store = new Map();
",
        &["handle"],
        expect![[r#"
            handle:
        "#]],
    );
}

#[test]
fn a_controller_may_be_an_object_that_gathers_its_handlers() {
    check(
        "//- app.js
import express from 'express';
import users from './users';
import { orders, mixed } from './orders';
const app = express();
app.get('/users', users.list);
app.post('/users', users.create);
app.get('/orders', orders.show);
app.get('/mixed', mixed.show);
//- users.js
function list() {}
const create = wrap(async () => {});
export default {
  list,
  create,
};
//- orders.js
function show() {}
export const orders = { show };
export const mixed = { show, other() {} };
",
        &["list", "create", "orders.js:1"],
        expect![[r#"
            list:
            - GET /users at app.js:5 handler=list [syntactic_route_registration]
            create:
            - POST /users at app.js:6 handler=create [syntactic_route_registration]
            orders.js:1:
            - GET /orders at app.js:7 handler=show [syntactic_route_registration]
            - GET /mixed at app.js:8 handler=show [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn a_client_that_is_named_like_a_server_registers_nothing() {
    let project = Sandbox::with(
        "
//- routes.js
module.exports = (server) => {
  const save = (req, res) => {};
  server.post('/notes', save);
};
//- notes.test.js
const server = require('./support').start();
const note = { title: 'a' };
it('saves', async () => {
  await server.post('/awaited', anything);
  server.post('/chained', anything).then(check);
  server.put('/data', note);
});
",
    );
    let routes = project.export("symbols").into_iter().filter(|symbol| symbol["kind"] == "route");
    assert_eq!(routes.map(|route| route["name"].clone()).collect::<Vec<_>>(), ["POST /notes"]);
}
