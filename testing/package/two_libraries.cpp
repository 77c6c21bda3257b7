bool fill_with_drop_in(int value);
bool fill_without_drop_in(int value);

int main() {
  return fill_with_drop_in(1) && fill_without_drop_in(2) ? 0 : 1;
}
