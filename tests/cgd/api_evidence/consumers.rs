//! The requests that fit a route, and those that do not.

use expect_test::{Expect, expect};
use itertools::Itertools;

const SERVER: &str = "//- server/app.js
import express from 'express';
export const app = express();
export function list() {}
export function create() {}
export function me() {}
export function show() {}
export function download() {}
app.get('/api/users', list);
app.post('/api/users', create);
app.get('/api/users/me', me);
app.get('/api/users/:id', show);
app.get('/files/*', download);
";

fn check(clients: &str, symbols: &[&str], expected: Expect) {
    super::check(&format!("{SERVER}{clients}"), symbols, expected);
}

#[test]
fn fetch_is_exact_only_with_the_very_literal() {
    check(
        "//- web/users.ts
import { USERS, Paths, ENDPOINTS, userUrl } from './paths';
fetch('/api/users');
window.fetch(`/api/users`, { headers: {} });
fetch('/api/users', { method: 'post', body: '' });
fetch('/api/users?page=2#top');
fetch('/api/users/');
fetch(USERS);
fetch(Paths.Users + `?q=${text}`);
fetch(ENDPOINTS.users, { ...options, method: 'POST' });
export const load = (id) => fetch(`${USERS}/${id}`);
fetch('/api/users/' + user.id);
fetch('/api/users/42');
fetch(userUrl(7));
fetch('/api/users/me');
fetch('/files/a/b.txt');
//- web/paths.ts
const API = process.env.API ?? '/api';
export const USERS = API + '/users';
export enum Paths { Users = '/api/users' }
export const ENDPOINTS = { users: `${API}/users` } as const;
export function userUrl(id) { return `${USERS}/${id}`; }
//- test/users.test.ts
it('lists', async () => { await fetch('/api/users'); });
",
        &["list", "create", "show", "me", "download"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            - GET /api/users at test/users.test.ts:1 [exact_relative_fetch_match, candidate_test_file]
            - GET /api/users at web/users.ts:2 [exact_relative_fetch_match]
            - GET /api/users at web/users.ts:3 [exact_relative_fetch_match]
            - GET /api/users at web/users.ts:5 [pattern_relative_fetch_match] as /api/users?page=2#top
            - GET /api/users at web/users.ts:6 [pattern_relative_fetch_match] as /api/users/
            - GET /api/users at web/users.ts:7 [pattern_relative_fetch_match]
            - GET /api/users at web/users.ts:8 [pattern_relative_fetch_match] as /api/users?q={?}
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.ts:4 [exact_relative_fetch_match]
            - POST /api/users at web/users.ts:9 [pattern_relative_fetch_match]
            show:
            - GET /api/users/:id at server/app.js:11 handler=show [syntactic_route_registration]
            - GET /api/users/:id at web/users.ts:10 [pattern_relative_fetch_match] as /api/users/{?}
            - GET /api/users/:id at web/users.ts:11 [pattern_relative_fetch_match] as /api/users/{?}
            - GET /api/users/:id at web/users.ts:12 [pattern_relative_fetch_match] as /api/users/42
            - GET /api/users/:id at web/users.ts:13 [pattern_relative_fetch_match] as /api/users/{?}
            me:
            - GET /api/users/me at server/app.js:10 handler=me [syntactic_route_registration]
            - GET /api/users/me at web/users.ts:14 [exact_relative_fetch_match]
            download:
            - GET /files/* at server/app.js:12 handler=download [syntactic_route_registration]
            - GET /files/* at web/users.ts:15 [pattern_relative_fetch_match] as /files/a/b.txt
        "#]],
    );
}

#[test]
fn another_method_origin_or_function_is_no_match() {
    check(
        "//- web/decoys.js
// fetch('/api/users');
/* fetch('/api/users') */
const text = \"fetch('/api/users')\";
fetch('/api/users', { method: 'DELETE' });
fetch('https://example.com/api/users');
fetch('//example.com/api/users');
fetch('api/users');
fetch('/api/users-old');
fetch('/api/users/1/posts');
fetch('/v2/api/users');
const OTHER = 'https://example.com';
fetch(`${OTHER}/api/users`);
function open(origin, method, options) {
  fetch(`${origin}/api/users`);
  fetch('/api/users', { method });
  fetch('/api/users', options);
}
function shadow(fetch) { fetch('/api/users'); }
repository.fetch('/api/users');
new Map().get('/api/users');
//- web/own.js
function fetch(path) {}
fetch('/api/users');
export {};
//- web/axios.js
import axios from 'axios';
axios.delete('/api/users');
axios.get('https://example.com/api/users');
axios.create({ baseURL: 'https://example.com' }).get('/api/users');
axios.create({ baseURL: process.env.PAYMENTS }).get('/api/users');
axios.create({ baseURL: '/other' }).get('/api/users');
axios.get('/api/users', { baseURL: 'https://example.com' });
",
        &["list", "create", "show"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            - GET /api/users at web/axios.js:5 [pattern_relative_axios_match, unknown_base]
            - GET /api/users at web/decoys.js:14 [pattern_relative_fetch_match, unknown_base]
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            show:
            - GET /api/users/:id at server/app.js:11 handler=show [syntactic_route_registration]
        "#]],
    );
}

#[test]
fn axios_instances_add_their_base() {
    check(
        "//- web/client.js
import axios from 'axios';
export default axios.create({ baseURL: '/api/' });
export const late = axios.create();
late.defaults.baseURL = '/api';
//- web/users.js
import axios from 'axios';
import api, { late } from './client';
axios.get('/api/users');
axios.post('/api/users', { method: 'PUT' });
axios({ method: 'post', url: '/api/users' });
axios('/api/users');
api.get('/users', { params: { page: 1 } });
api.post('users', {});
api.request({ url: `/users/${id}` });
late.get('/users');
class Service {
  http = axios.create({ baseURL: '/api/users' });
  load(id) { return this.http.get(`/${id}`); }
}
",
        &["list", "create", "show"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            - GET /api/users at web/users.js:3 [exact_relative_axios_match]
            - GET /api/users at web/users.js:6 [exact_relative_axios_match]
            - GET /api/users at web/users.js:7 [pattern_relative_axios_match]
            - GET /api/users at web/users.js:10 [pattern_relative_axios_match]
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.js:4 [exact_relative_axios_match]
            - POST /api/users at web/users.js:5 [exact_relative_axios_match]
            - POST /api/users at web/users.js:8 [pattern_relative_axios_match]
            show:
            - GET /api/users/:id at server/app.js:11 handler=show [syntactic_route_registration]
            - GET /api/users/:id at web/users.js:9 [pattern_relative_axios_match] as /api/users/{?}
            - GET /api/users/:id at web/users.js:13 [pattern_relative_axios_match] as /api/users/{?}
        "#]],
    );
}

#[test]
fn a_wrapper_s_requests_count_where_the_path_is_written() {
    check(
        "//- web/http.js
function send(path, options = {}) { return fetch(`/api${path}`, { headers: {}, ...options }); }
export const http = {
  get: (path) => send(path),
  post(path, body) { return send(path, { method: 'POST', body }); },
};
//- web/users.js
import { http } from './http';
http.get('/users');
http.post('/users', {});
",
        &["list", "create"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            - GET /api/users at web/users.js:2 [pattern_relative_fetch_match]
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.js:3 [pattern_relative_fetch_match]
        "#]],
    );
}

#[test]
fn supertest_calls_are_tests_of_their_own_application() {
    check(
        "//- checks/users.js
const request = require('supertest');
const { app } = require('../server/app');
const other = require('express')();
let agent;
beforeAll(() => { agent = request.agent(app); });
it('works', async () => {
  await request(app).post('/api/users').send({}).expect(201);
  await agent.get(`/api/users/${id}`);
  await request(other).post('/api/users');
  await request('https://example.com').post('/api/users');
});
",
        &["create", "show"],
        expect![[r#"
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at checks/users.js:7 [exact_relative_supertest_match, candidate_test_file]
            show:
            - GET /api/users/:id at server/app.js:11 handler=show [syntactic_route_registration]
            - GET /api/users/:id at checks/users.js:8 [pattern_relative_supertest_match, candidate_test_file] as /api/users/{?}
        "#]],
    );
}

#[test]
fn twenty_consumers_are_listed_and_the_rest_counted() {
    let project = super::crowded(&format!("{SERVER}//- web.js\n{}", "fetch('/api/users');\n".repeat(23)));
    let rows = super::evidence(&project, "list");
    let last = rows.lines().tail(2).collect_vec();
    assert_eq!(last[0], "- GET /api/users at web.js:20 [exact_relative_fetch_match]");
    assert_eq!(last[1], "...[3 more consumers of 23, past the limit of 20]");
}

#[test]
fn text_beside_a_parameter_and_a_demand_for_digits_must_be_met() {
    super::check(
        r#"//- app.js
const app = require('express')();
function table() {}
function other() {}
function numbered() {}
function save() {}
app.get('/files/:name.json', other);
app.get('/files/:name.csv', table);
app.get('/users/:id(\\d+)', numbered);
app.get('/users/:name', other);
app.get('/export.:format?', save);
//- jobs.py
from fastapi import FastAPI
app = FastAPI()
@app.post("/jobs/{id}:cancel")
def cancel(id): ...
@app.post("/jobs/{id}:retry")
def retry(id): ...
//- web.js
fetch('/files/a.json');
fetch(`/files/${name}.csv`);
fetch('/users/ada');
fetch('/users/7');
fetch('/export');
fetch('/import');
fetch('/jobs/1:retry', { method: 'POST' });
fetch('/jobs/1:cancel', { method: 'POST' });
"#,
        &["table", "numbered", "save", "cancel"],
        expect![[r#"
            table:
            - GET /files/:name.csv at app.js:7 handler=table [syntactic_route_registration]
            - GET /files/:name.csv at web.js:2 [pattern_relative_fetch_match] as /files/{?}.csv
            numbered:
            - GET /users/:id(\\d+) at app.js:8 handler=numbered [syntactic_route_registration]
            - GET /users/:id(\\d+) at web.js:4 [pattern_relative_fetch_match] as /users/7
            save:
            - GET /export.:format? at app.js:10 handler=save [syntactic_route_registration]
            - GET /export.:format? at web.js:5 [pattern_relative_fetch_match] as /export
            cancel:
            - POST /jobs/{id}:cancel at jobs.py:3 handler=cancel [syntactic_route_registration]
            - POST /jobs/{id}:cancel at web.js:8 [pattern_relative_fetch_match] as /jobs/1:cancel
        "#]],
    );
}

#[test]
fn a_wrapper_s_default_counts_only_where_nothing_is_given() {
    check(
        "//- web/http.js
export function send(path, method = 'POST') { return fetch(path, { method }); }
export function ask(path, { method = 'GET', body } = {}) { return fetch(path, { method, body }); }
export function call(path, options = {}) { return fetch(path, { method: options.method || 'GET' }); }
//- web/users.js
import { send, ask, call } from './http';
send('/api/users');
send('/api/users', 'GET');
send('/api/users', computed());
ask('/api/users');
ask('/api/users', { method: 'POST' });
call('/api/users');
call('/api/users', { method: 'POST' });
",
        &["list", "create"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            - GET /api/users at web/users.js:3 [pattern_relative_fetch_match]
            - GET /api/users at web/users.js:5 [pattern_relative_fetch_match]
            - GET /api/users at web/users.js:7 [pattern_relative_fetch_match]
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.js:2 [pattern_relative_fetch_match]
            - POST /api/users at web/users.js:6 [pattern_relative_fetch_match]
            - POST /api/users at web/users.js:8 [pattern_relative_fetch_match]
        "#]],
    );
}

#[test]
fn a_method_may_be_assigned_to_the_options() {
    check(
        "//- web/users.js
const options = { headers: {} };
options.method = 'POST';
fetch('/api/users', options);
",
        &["list", "create"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.js:3 [exact_relative_fetch_match]
        "#]],
    );
}

#[test]
fn fetch_takes_a_url_or_a_request() {
    check(
        "//- web/users.js
const url = new URL('/api/users', window.location.origin);
fetch(url);
fetch(url.toString());
fetch(new URL('/api/users', 'https://example.com'));
fetch(new Request('/api/users', { method: 'POST' }));
",
        &["list", "create"],
        expect![[r#"
            list:
            - GET /api/users at server/app.js:8 handler=list [syntactic_route_registration]
            - GET /api/users at web/users.js:2 [pattern_relative_fetch_match]
            - GET /api/users at web/users.js:3 [pattern_relative_fetch_match]
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.js:5 [pattern_relative_fetch_match]
        "#]],
    );
}

#[test]
fn axios_may_send_a_form() {
    check(
        "//- web/users.js
import axios from 'axios';
axios.postForm('/api/users', { baseURL: '/data' });
axios.putForm('/api/users', {});
",
        &["create"],
        expect![[r#"
            create:
            - POST /api/users at server/app.js:9 handler=create [syntactic_route_registration]
            - POST /api/users at web/users.js:2 [exact_relative_axios_match]
        "#]],
    );
}
