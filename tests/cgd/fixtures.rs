//! A small project that the tests of tools and commands share, and ways to read answers about it.

use serde_json::Value;

pub const SHAPES: &str = r#"
//- src/shapes.h
namespace geo {
struct Shape {
  explicit Shape(int id);
  virtual double area() const = 0;
  int id_;
};
class Circle : public Shape {
 public:
  explicit Circle(double radius);
  double area() const override;
  void grow(double by);
 private:
  double radius_;
};
double scale(double value);
int scale(int value);
double total(const Shape& shape);
}
//- src/shapes.cc
#include "shapes.h"
namespace geo {
int grown;
Shape::Shape(int id) : id_(id) {}
Circle::Circle(double radius) : Shape(1), radius_(radius) {}
double Circle::area() const { return radius_ * radius_; }
// Makes it larger.
void Circle::grow(double by) {
  if (by < 0) return;
  radius_ = scale(by);
  grown++;
  printf("%f", area());
}
double scale(double value) { return value; }
int scale(int value) { return value; }
double total(const Shape& shape) { return shape.area(); }
}
//- src/main.cc
#include "shapes.h"
#define SUM(shape) geo::total(shape)
double (*measure)(const geo::Shape&) = &geo::total;
int main() {
  geo::Circle circle(1.0);
  circle.grow(2.0);
  return geo::total(circle);
}
//- tests/circle.cc
#include "../src/shapes.h"
void check(geo::Circle& circle) {
  circle.grow(1.0);
  circle.grow(3.0);
}
"#;

/// One line for each item of a JSON array, with the fields named. A missing field shows as `-`.
#[track_caller]
pub fn columns(rows: &Value, fields: &[&str]) -> String {
    let cell = |value: &Value| match value {
        Value::Null => "-".to_owned(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    };
    let line =
        |row: &Value| fields.iter().map(|field| cell(&row[field])).collect::<Vec<_>>().join(" ") + "\n";
    without_hashes(&rows.as_array().expect("an array of rows").iter().map(line).collect::<String>())
}

/// The text with `@…` for the hash of each symbol id.
pub fn without_hashes(text: &str) -> String {
    let shorten = |part: &str| match part.split_at_checked(12) {
        Some((hash, rest)) if hash.bytes().all(|byte| byte.is_ascii_hexdigit()) => format!("…{rest}"),
        _ => part.to_owned(),
    };
    text.split('@').map(shorten).collect::<Vec<_>>().join("@")
}
