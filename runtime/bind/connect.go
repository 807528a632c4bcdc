package bind

// ResponseMessage takes the results of a connect client's method, and returns the response's message.
func ResponseMessage[M any](response interface{ Any() any }, err error) (message M, _ error) {
	if err != nil {
		return message, err
	}
	return response.Any().(M), nil
}
