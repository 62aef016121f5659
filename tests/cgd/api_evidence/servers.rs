//! Each framework's routes, with their whole paths, handlers and requests.

use expect_test::{Expect, expect};
use itertools::Itertools;
use serde_json::Value;

use crate::harness::Sandbox;

fn check(fixture: &str, expected: Expect) {
    let place = |it: &Value| format!("{}:{}", it["path"].as_str().unwrap(), it["line"]);
    let row = |it: &Value| {
        let [method, url, handler] =
            ["method", "url", "handler"].map(|key| it[key].as_str().unwrap_or("(inline)"));
        let requests =
            it["requests"].as_array().unwrap().iter().map(|it| format!(" <- {}", place(it))).join("");
        format!("{method} {url} {handler}{requests}\n")
    };
    expected.assert_eq(&Sandbox::with(fixture).export("routes").iter().map(row).join(""));
}

#[test]
fn a_file_is_a_route_by_its_folder() {
    check(
        "//- src/app/(shop)/api/carts/[id]/route.ts
export async function GET() {}
const remove = () => {};
export { remove as DELETE };
//- src/pages/api/files/[...path].ts
export default function serve(req, res) {}
//- src/pages/about.tsx
export default function About(req, res) {}
//- src/routes/items/+server.ts
export const POST = async () => {};
//- src/Cart.vue
<script setup>
const cart = await $fetch(`/api/carts/${id}`);
</script>
//- src/Item.svelte
<script>
fetch('/items', { method: 'POST' });
fetch('/api/files/a/b');
</script>
",
        expect![[r#"
            GET /api/carts/:id GET <- src/Cart.vue:2
            DELETE /api/carts/:id remove
            ALL /api/files/*path serve <- src/Item.svelte:3
            POST /items POST <- src/Item.svelte:2
        "#]],
    );
}

#[test]
fn koa_fastify_and_hono_have_their_prefixes() {
    check(
        "//- koa.ts
import Koa from 'koa';
import mount from 'koa-mount';
import Router from '@koa/router';
function info() {}
const site = new Koa(), inner = new Koa(), router = new Router(), notes = new Router();
notes.post('notes.info', auth(), info);
notes.get('named', '/notes/:id', async (ctx) => {});
router.prefix('/v2');
router.use('/', notes.routes());
inner.use(router.routes());
site.use(mount('/api', inner));
//- fastify.ts
import Fastify from 'fastify';
import plugin from './plugin';
const server = Fastify();
server.register(plugin, { prefix: '/pets' });
await server.inject({ method: 'PUT', url: '/pets/1' });
//- plugin.ts
function show() {}
export default async function (scope) {
  scope.get('/:id', { schema: {} }, show);
  scope.route({ method: ['PUT', 'PATCH'], url: '/:id', handler: show });
}
//- hono.ts
import { Hono } from 'hono';
const books = new Hono().get('/', (c) => 1).post('/', (c) => 2);
const app = new Hono().basePath('/shop');
app.route('/books', books);
await app.request('/shop/books', { method: 'POST' });
",
        expect![[r#"
            GET /shop/books (inline)
            POST /shop/books (inline) <- hono.ts:5
            POST /api/v2/notes.info info
            GET /api/v2/notes/:id (inline)
            GET /pets/:id show
            PUT /pets/:id show <- fastify.ts:5
            PATCH /pets/:id show
        "#]],
    );
}

#[test]
fn nest_joins_the_global_prefix_the_controller_and_the_method() {
    check(
        "//- main.ts
app.setGlobalPrefix('api');
//- cats.ts
import { Controller, Get, Post } from '@nestjs/common';
@Controller({ path: 'cats' })
export class Cats {
  @Get(':id') one() {}
  @Post() add() {}
}
//- service.ts
export class Service {
  constructor(private http: HttpClient) {}
  load(id: string) { return this.http.get(`/api/cats/${id}`); }
}
",
        expect![[r#"
            GET /api/cats/:id Cats.one <- service.ts:3
            POST /api/cats Cats.add
        "#]],
    );
}

#[test]
fn django_follows_includes_labels_and_sets_of_views() {
    check(
        r#"//- root/urls.py
from django.urls import include, path, re_path
from rest_framework.routers import DefaultRouter
from shop import views
router = DefaultRouter()
router.register("users", views.UserViewSet, basename="user")
urlpatterns = [path("shop/", include(("shop.urls", "shop"))), path("api/", include(router.urls))]
urlpatterns += [re_path(r"^old/(?P<year>\d+)/$", views.old)]
//- shop/urls.py
from django.urls import include, path
from . import views
extra = [path("cart/", views.Cart.as_view(), name="cart")]
urlpatterns = [path("<int:pk>/", include(extra))]
//- shop/views.py
class UserViewSet: ...
class Cart:
    def post(self, request): ...
def old(request): ...
//- shop/tests.py
from django.urls import reverse
class CartTests:
    def test_all(self):
        self.client.post(reverse("shop:cart", args=[1]))
        self.client.get("/old/%d/" % 2020)
        self.client.get(reverse("user-list"))
"#,
        expect![[r#"
            ALL /api/users/ UserViewSet <- shop/tests.py:6
            ALL /api/users/<pk>/ UserViewSet
            ALL /shop/<int:pk>/cart/ Cart <- shop/tests.py:4
        "#]],
    );
}

#[test]
fn go_routers_have_their_groups() {
    check(
        r#"//- go.mod
module shop
//- main.go
package main
import (
	"net/http"
	"github.com/gin-gonic/gin"
	"github.com/go-chi/chi/v5"
)
const api = "/api"
type Server struct{ mux *http.ServeMux }
func (s *Server) show(w http.ResponseWriter, r *http.Request) {}
func list() {}
func (s *Server) routes() {
	s.mux.HandleFunc("GET /items/{id}", s.show)
	r := chi.NewRouter()
	r.Route(api, func(r chi.Router) { r.With(auth).Get("/notes", list) })
	r.Mount("/admin", admin())
	users(gin.Default().Group("/v1"))
}
func admin() http.Handler {
	r := chi.NewRouter()
	r.Method(http.MethodPut, "/flags", http.HandlerFunc(list))
	return r
}
func users(g *gin.RouterGroup) { g.POST("/users/:id", auth, list) }
//- main_test.go
package main
import ("fmt"; "net/http"; "net/http/httptest")
func TestAll(t *testing.T) {
	httptest.NewRequest(http.MethodPost, fmt.Sprintf("/v1/users/%d", 1), nil)
	http.Get(server.URL + "/items/3")
}
"#,
        expect![[r#"
            GET /items/{id} main.Server.show <- main_test.go:5
            GET /api/notes main.list
            PUT /admin/flags main.list
            POST /v1/users/:id main.list <- main_test.go:4
        "#]],
    );
}

#[test]
fn a_client_of_connect_reaches_the_generated_handler() {
    check(
        r#"//- go.mod
module notes
//- notes.connect.go
package notes
import "connectrpc.com/connect"
const AddProcedure = "/notes.v1.NoteService/AddNote"
type Handler interface{ AddNote() }
func NewHandler(svc Handler) { connect.NewUnaryHandler(AddProcedure, svc.AddNote) }
//- web/clients.ts
import { createClient } from '@connectrpc/connect';
export const noteClient = createClient(NoteService, transport);
export const userClient = createClient(UserService, transport);
//- web/page.ts
import { noteClient, userClient } from './clients';
noteClient.addNote({});
userClient.addNote({});
"#,
        expect![[r#"
            POST /notes.v1.NoteService/AddNote notes.Handler.AddNote <- web/page.ts:2
        "#]],
    );
}

#[test]
fn spring_and_asp_net_read_their_annotations() {
    check(
        r#"//- Owners.java
@RestController @RequestMapping(Owners.BASE)
class Owners {
  static final String BASE = "/owners";
  @GetMapping({"", "/all"}) void list() {}
  @RequestMapping(value = "/{id}", method = RequestMethod.PUT) void update() {}
}
@FeignClient("other") interface Other { @GetMapping("/other") void ask(); }
//- OwnersTest.java
class OwnersTest { void all() { mvc.perform(put("/owners/{id}", 1).content("x")); } }
//- Todo.cs
[Route("api/[controller]")]
class TodoController {
  [HttpGet("{id:int}")] public void One(int id) {}
  [HttpPost, Route("/legacy")] public void Add() {}
}
class Program {
  static void Main() { var group = app.MapGroup("/min").WithTags("a"); group.MapDelete("/{id}", Drop); }
  static void Drop() {}
  async void Ask(int id) { await client.GetAsync($"api/todo/{id}"); }
}
"#,
        expect![[r#"
            GET /owners Owners.list
            GET /owners/all Owners.list
            PUT /owners/{id} Owners.update <- OwnersTest.java:1
            GET /api/Todo/{id:int} TodoController.One <- Todo.cs:9
            POST /legacy TodoController.Add
            DELETE /min/{id} Program.Drop
        "#]],
    );
}

#[test]
fn a_project_s_own_client_is_followed_or_taken_by_its_name() {
    check(
        "//- app.py
from fastapi import FastAPI
app = FastAPI()
@app.get('/api/foods/{id}')
def food(id): ...
@app.get('/api/admin/foods/{id}')
def secret(id): ...
@app.post('/api/units')
def unit(): ...
//- base.ts
export abstract class Crud {
  abstract itemRoute(id: string): string;
  constructor(protected requests: Requests) {}
  one(id: string) { return this.requests.get(this.itemRoute(id)); }
}
//- foods.ts
import { Crud } from './base';
import { withQuery } from 'ufo';
export class Foods extends Crud {
  itemRoute = (id: string) => `/api/foods/${id}`;
}
const { post } = useApi();
post('/units');
apiClient.get(withQuery('/foods/1', {}));
cache.get('/api/foods/1');
",
        expect![[r#"
            GET /api/foods/{id} food <- base.ts:4 <- foods.ts:8
            GET /api/admin/foods/{id} secret
            POST /api/units unit <- foods.ts:7
        "#]],
    );
}

#[test]
fn a_request_is_a_guessed_use_that_impact_and_check_follow() {
    let project = Sandbox::with(
        "//- server.js
const app = require('express')();
function price() {}
app.get('/total', (req, res) => price());
//- total.test.js
it('adds', () => fetch('/total'));
",
    );
    let impact = project.stdout(&["impact", "price"]);
    assert!(impact.contains("GET /total") && impact.contains("adds"), "{impact}");
    let call = project.export("calls").into_iter().find(|it| it["origin"] == "framework").unwrap();
    assert_eq!((&call["name"], &call["class"]), (&"GET /total".into(), &"syntactic".into()));

    project.commit();
    project.write("server.js", "require('express')().get('/sum', () => {});");
    let check = project.stdout(&["check"]);
    assert!(check.contains("total.test.js:1") && check.contains("broken-route"), "{check}");
}
