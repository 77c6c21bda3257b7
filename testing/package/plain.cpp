int uses_no_thrust() {
  return 0;
}
